import{A as e,E as t,J as n,Ln as r,M as i,Pn as a,S as o,T as s,Vn as c,X as l,Y as u,_t as d,bt as f,c as p,n as m,o as h,ot as g,qn as _,tt as v,ut as y,zn as b}from"./dashboard-Bu6-HwOq.js";import{n as x}from"./retention-Dj_InfaT.js";import{a as S}from"./preload-helper-BIIfyhQC.js";var C=S(),w=c(`query Release($id: ID!, $proposals: String, $rollouts: String, $tools: String) {
    assetRelease(id: $id) {
      authoredProposals(first: 15, after: $proposals) {
        nodes { ...ProposalRow run { id rollouts(first: 5) { nodes { ...RolloutChip } } } }
        pageInfo { ...More }
      }
      rollouts(first: 10, after: $rollouts) { ...RolloutPage }
      tools(first: 15, after: $tools) { ...ToolPage }
    }
  }`,[d,n,b,l,m]),T=[...t(f,`Updated`),{header:`Shipped`,cell:({run:e})=>C.jsx(u,{of:e?.rollouts?.nodes})}];function E(){let{id:t}=_({from:`/releases/$id`}),{proposals:n,rollouts:c,tools:l}=e().params,u=a(w,{id:t,proposals:n,rollouts:c,tools:l});return C.jsxs(i,{title:t,summary:`A release of an agent or of tools, with its blast radius.`,asked:[u],children:[C.jsx(y,{title:`Where it is going`,children:C.jsx(o,{part:r(u,`assetRelease`,`rollouts`),cursor:`rollouts`,columns:v,keyOf:s,empty:C.jsx(g,{title:`No rollout ships it`})})}),C.jsx(y,{title:`What it wrote`,children:C.jsx(o,{part:r(u,`assetRelease`,`authoredProposals`),cursor:`proposals`,columns:T,keyOf:s,empty:C.jsx(x,{noun:`proposals`,period:`proposalYears`})})}),C.jsx(y,{title:`Its tools`,children:C.jsx(o,{part:r(u,`assetRelease`,`tools`),cursor:`tools`,columns:h,keyOf:p,empty:C.jsx(g,{title:`No tool came with it`})})})]})}export{E as default};