import{B as e,Ct as t,G as n,Hn as r,Kn as i,Qn as a,R as o,Rn as s,S as c,Wn as l,bt as u,c as d,ct as f,et as p,it as m,lt as h,n as g,o as _,pt as v,rt as y,z as b}from"./dashboard-DkS8NQJ4.js";import{t as x}from"./carriers-BSadDF52.js";import{n as S}from"./retention-BysciG3y.js";import{a as C}from"./preload-helper-BIIfyhQC.js";var w=C(),T=i(`query Release($id: ID!, $proposals: String, $rollouts: String, $tools: String) {
    assetRelease(id: $id) {
      authoredProposals(first: 15, after: $proposals) {
        nodes { ...ProposalRow run { id rollouts(first: 5) { nodes { ...RolloutChip } } } }
        pageInfo { ...More }
      }
      rollouts(first: 10, after: $rollouts) { ...RolloutPage }
      tools(first: 15, after: $tools) { ...ToolPage }
    }
  }`,[u,o,l,e,g]),E=[...m(t,`Updated`),{header:`Shipped`,cell:({run:e})=>w.jsx(b,{of:e?.rollouts?.nodes})}];function D(){let{id:e}=a({from:`/releases/$id`}),{proposals:t,rollouts:i,tools:o}=f().params,l=s(T,{id:e,proposals:t,rollouts:i,tools:o});return w.jsxs(c,{title:e,summary:`A release of an agent or of tools, with its blast radius.`,asked:[l],children:[w.jsx(v,{title:`Where it is going`,children:w.jsx(p,{part:r(l,`assetRelease`,`rollouts`),cursor:`rollouts`,columns:n,keyOf:y,empty:w.jsx(h,{title:`No rollout ships it`})})}),w.jsx(x,{madeByRelease:e}),w.jsx(v,{title:`What it wrote`,children:w.jsx(p,{part:r(l,`assetRelease`,`authoredProposals`),cursor:`proposals`,columns:E,keyOf:y,empty:w.jsx(S,{noun:`proposals`,period:`proposalYears`})})}),w.jsx(v,{title:`Its tools`,children:w.jsx(p,{part:r(l,`assetRelease`,`tools`),cursor:`tools`,columns:_,keyOf:d,empty:w.jsx(h,{title:`No tool came with it`})})})]})}export{D as default};