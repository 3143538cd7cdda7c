import{H as e,J as t,Kn as n,Ot as r,Qn as i,S as a,U as o,V as s,Xn as c,c as l,dt as u,er as d,ft as f,gt as p,jt as m,n as h,o as g,or as _,ot as v,rt as y,st as b}from"./dashboard-CzE5c1u2.js";import{t as x}from"./carriers-Zu_yGv3T.js";import{n as S}from"./retention-C6Dy4vDz.js";import{a as C}from"./preload-helper-BIIfyhQC.js";var w=C(),T=d(`query Release($id: ID!, $proposals: String, $rollouts: String, $tools: String) {
    assetRelease(id: $id) {
      authoredProposals(first: 15, after: $proposals) {
        nodes { ...ProposalRow run { id rollouts(first: 5) { nodes { ...RolloutChip } } } }
        pageInfo { ...More }
      }
      rollouts(first: 10, after: $rollouts) { ...RolloutPage }
      tools(first: 15, after: $tools) { ...ToolPage }
    }
  }`,[r,s,i,o,h]),E=[...b(m,`Updated`),{header:`Shipped`,cell:({run:t})=>w.jsx(e,{of:t?.rollouts?.nodes})}];function D(){let{id:e}=_({from:`/releases/$id`}),{proposals:r,rollouts:i,tools:o}=u().params,s=n(T,{id:e,proposals:r,rollouts:i,tools:o});return w.jsxs(a,{title:e,summary:`A release of an agent or of tools, with its blast radius.`,asked:[s],children:[w.jsx(p,{title:`Where it is going`,children:w.jsx(y,{part:c(s,`assetRelease`,`rollouts`),cursor:`rollouts`,columns:t,keyOf:v,empty:w.jsx(f,{title:`No rollout ships it`})})}),w.jsx(x,{madeByRelease:e}),w.jsx(p,{title:`What it wrote`,children:w.jsx(y,{part:c(s,`assetRelease`,`authoredProposals`),cursor:`proposals`,columns:E,keyOf:v,empty:w.jsx(S,{noun:`proposals`,period:`proposalYears`})})}),w.jsx(p,{title:`Its tools`,children:w.jsx(y,{part:c(s,`assetRelease`,`tools`),cursor:`tools`,columns:g,keyOf:l,empty:w.jsx(f,{title:`No tool came with it`})})})]})}export{D as default};