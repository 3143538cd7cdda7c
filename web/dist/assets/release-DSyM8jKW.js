import{A as e,E as t,Fn as n,Gn as r,J as i,Ln as a,M as o,Mn as s,S as c,T as l,X as u,Y as d,_t as f,bt as p,c as m,n as h,o as g,ot as _,tt as v,ut as y,zn as b}from"./dashboard-WhenK1v6.js";import{n as x}from"./retention-CBPmTVjM.js";import{a as S}from"./preload-helper-BIIfyhQC.js";var C=S(),w=b(`query Release($id: ID!, $proposals: String, $rollouts: String, $tools: String) {
    assetRelease(id: $id) {
      authoredProposals(first: 15, after: $proposals) {
        nodes { ...ProposalRow run { id rollouts(first: 5) { nodes { ...RolloutChip } } } }
        pageInfo { ...More }
      }
      rollouts(first: 10, after: $rollouts) { ...RolloutPage }
      tools(first: 15, after: $tools) { ...ToolPage }
    }
  }`,[f,i,a,u,h]),T=[...t(p,`Updated`),{header:`Shipped`,cell:({run:e})=>C.jsx(d,{of:e?.rollouts?.nodes})}];function E(){let{id:t}=r({from:`/releases/$id`}),{proposals:i,rollouts:a,tools:u}=e().params,d=s(w,{id:t,proposals:i,rollouts:a,tools:u});return C.jsxs(o,{title:t,summary:`A release of an agent or of tools, with its blast radius.`,asked:[d],children:[C.jsx(y,{title:`Where it is going`,children:C.jsx(c,{part:n(d,`assetRelease`,`rollouts`),cursor:`rollouts`,columns:v,keyOf:l,empty:C.jsx(_,{title:`No rollout ships it`})})}),C.jsx(y,{title:`What it wrote`,children:C.jsx(c,{part:n(d,`assetRelease`,`authoredProposals`),cursor:`proposals`,columns:T,keyOf:l,empty:C.jsx(x,{noun:`proposals`,period:`proposalYears`})})}),C.jsx(y,{title:`Its tools`,children:C.jsx(c,{part:n(d,`assetRelease`,`tools`),cursor:`tools`,columns:g,keyOf:m,empty:C.jsx(_,{title:`No tool came with it`})})})]})}export{E as default};