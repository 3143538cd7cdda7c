import{A as e,Bt as t,C as n,Gt as r,In as i,It as a,J as o,Kt as s,Ln as c,M as l,Mt as u,N as d,Pn as f,Rn as p,Vn as m,Vt as h,Wn as g,Y as _,fn as v,ft as y,gn as b,i as x,j as S,kn as C,pt as w,qn as T,r as E,s as D,t as O,ut as k,wn as A,x as j,yn as M,z as N,zn as P}from"./dashboard-Bu6-HwOq.js";import{n as F,t as I}from"./history-C4yMXGL6.js";import{n as L}from"./retention-Dj_InfaT.js";import{n as R}from"./section-BlHqPvKQ.js";import{a as z}from"./preload-helper-BIIfyhQC.js";var B=z(),V=m(`query Tool($toolId: String!, $version: String!, $history: String) {
    tool(toolId: $toolId, version: $version) {
      ...ToolRow
      description inputSchema timeoutSeconds secretDependencies
      release { id }
      authorization { subjects projectIds environmentIds callerKinds }
      retryPolicy { maxTries }
      rateLimits { calls perSeconds scope }
      auditRequirements { receiptRequired }
      availableActions { ...Available }
      history(first: 10, after: $history) { ...HistoryPage }
    }
  }`,[E,p,F]),H=m(`query ToolBlastRadius($toolId: String!, $version: String!, $after: String) {
    tool(toolId: $toolId, version: $version) {
      invocations(first: 50, after: $after) {
        nodes {
          id startedAt
          run {
            id
            proposals(filter: { states: [MERGED] }, first: 10) { nodes { ...ProposalChip } }
            rollouts(first: 10) { nodes { ...RolloutChip } }
          }
        }
        pageInfo { ...More }
      }
    }
  }`,[y,o,P]);function U(e){let t=new Map;for(let n of e){let e=t.get(n.run?.id);t.set(n.run?.id,{...e??n,calls:(e?.calls??0)+1})}return[...t.values()]}var W=[{header:`Run`,cell:({id:e,run:t,calls:n})=>B.jsx(r,{below:v(n,`call`),children:t?B.jsx(a,{kind:`run`,id:t.id,focus:e}):`No run`})},{header:`Merged`,cell:({run:e})=>B.jsx(w,{of:e?.proposals?.nodes})},{header:`Shipped`,cell:({run:e})=>B.jsx(_,{of:e?.rollouts?.nodes})},{header:`Last call`,kind:`figure`,cell:({startedAt:e})=>B.jsx(u,{at:e})}];function G(){let{id:t,version:r}=T({from:`/tools/versions/$id/$version`}),{after:a,history:o}=e().params,u=f(V,{toolId:t,version:r,history:o}),p=f(H,{toolId:t,version:r,after:a},{everyMs:M}),m=u.data?.tool;if(!m)return B.jsx(S,{noun:`Tool version`,parent:R,part:c(u,`tool`),asked:[u]});let _=`${t} ${r}`,v=i(c(p,`tool`,`invocations`),e=>({...e,nodes:U(e.nodes)})),y=B.jsxs(B.Fragment,{children:[B.jsx(k,{title:`Rules`,padded:!0,children:B.jsx(K,{tool:m})}),m.inputSchema!==null&&B.jsx(k,{title:`Input schema`,padded:!0,children:B.jsx(h,{value:m.inputSchema})}),B.jsx(I,{part:c(u,`tool`,`history`)})]}),b=B.jsx(g,{to:`/tools/calls`,search:{tool:t},children:`Calls to any version`});return B.jsx(l,{title:_,parent:R,badge:B.jsx(x,{tool:m,pill:!0}),summary:m.description??m.title,actions:B.jsx(s,{available:m.availableActions,commands:D(m),subject:_}),asked:[u,p],children:B.jsx(d,{aside:y,children:B.jsx(k,{title:`Blast radius`,note:`What the runs that called this version merged and shipped`,tools:b,children:B.jsx(j,{part:v,empty:B.jsx(L,{noun:`calls`,period:`invocationYears`}),children:e=>B.jsx(n,{rows:e,columns:W,keyOf:({id:e})=>e})})})})})}function K({tool:e}){let n=e=>e?.join(`, `)||null,r=e.rateLimits?.map(({calls:e,perSeconds:t,scope:n})=>`${e} in ${b(t*A)} for each ${n.toLowerCase()}`);return B.jsx(t,{of:{Effect:B.jsx(N,{of:e.sideEffectClass}),Risk:B.jsx(O,{of:e.riskClass}),Approval:e.needsApproval?`Every call`:`Only if declared destructive`,Kind:C(e.kind),Sandbox:C(e.sandboxKind),Timeout:b(e.timeoutSeconds*A),Tries:e.retryPolicy?.maxTries,"Rate limits":r&&(r.join(`; `)||`None`),"Only subjects":n(e.authorization?.subjects),"Only projects":n(e.authorization?.projectIds),"Only in":n(e.authorization?.environmentIds),"Only callers":n(e.authorization?.callerKinds),Secrets:n(e.secretDependencies??[]),Receipt:e.auditRequirements?.receiptRequired&&`Required`,Release:B.jsx(a,{kind:`release`,id:e.release?.id})}})}export{G as default};