import{A as e,Bt as t,C as n,Dn as r,Fn as i,Gn as a,Gt as o,Hn as s,In as c,It as l,J as u,Kt as d,Ln as f,M as p,Mn as m,Mt as h,N as g,Pn as _,Sn as v,Vt as y,Y as b,_n as x,fn as S,ft as C,i as w,j as T,mn as E,pt as D,r as O,s as k,t as A,ut as j,x as M,z as N,zn as P}from"./dashboard-WhenK1v6.js";import{n as F,t as I}from"./history-0c6E-khD.js";import{n as L}from"./retention-CBPmTVjM.js";import{n as R}from"./section-BlHqPvKQ.js";import{a as z}from"./preload-helper-BIIfyhQC.js";var B=z(),V=P(`query Tool($toolId: String!, $version: String!, $history: String) {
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
  }`,[O,c,F]),H=P(`query ToolBlastRadius($toolId: String!, $version: String!, $after: String) {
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
  }`,[C,u,f]);function U(e){let t=new Map;for(let n of e){let e=t.get(n.run?.id);t.set(n.run?.id,{...e??n,calls:(e?.calls??0)+1})}return[...t.values()]}var W=[{header:`Run`,cell:({id:e,run:t,calls:n})=>B.jsx(o,{below:S(n,`call`),children:t?B.jsx(l,{kind:`run`,id:t.id,focus:e}):`No run`})},{header:`Merged`,cell:({run:e})=>B.jsx(D,{of:e?.proposals?.nodes})},{header:`Shipped`,cell:({run:e})=>B.jsx(b,{of:e?.rollouts?.nodes})},{header:`Last call`,kind:`figure`,cell:({startedAt:e})=>B.jsx(h,{at:e})}];function G(){let{id:t,version:r}=a({from:`/tools/versions/$id/$version`}),{after:o,history:c}=e().params,l=m(V,{toolId:t,version:r,history:c}),u=m(H,{toolId:t,version:r,after:o},{everyMs:x}),f=l.data?.tool;if(!f)return B.jsx(T,{noun:`Tool version`,parent:R,part:i(l,`tool`),asked:[l]});let h=`${t} ${r}`,v=_(i(u,`tool`,`invocations`),e=>({...e,nodes:U(e.nodes)})),b=B.jsxs(B.Fragment,{children:[B.jsx(j,{title:`Rules`,padded:!0,children:B.jsx(K,{tool:f})}),f.inputSchema!==null&&B.jsx(j,{title:`Input schema`,padded:!0,children:B.jsx(y,{value:f.inputSchema})}),B.jsx(I,{part:i(l,`tool`,`history`)})]}),S=B.jsx(s,{to:`/tools/calls`,search:{tool:t},children:`Calls to any version`});return B.jsx(p,{title:h,parent:R,badge:B.jsx(w,{tool:f,pill:!0}),summary:f.description??f.title,actions:B.jsx(d,{available:f.availableActions,commands:k(f),subject:h}),asked:[l,u],children:B.jsx(g,{aside:b,children:B.jsx(j,{title:`Blast radius`,note:`What the runs that called this version merged and shipped`,tools:S,children:B.jsx(M,{part:v,empty:B.jsx(L,{noun:`calls`,period:`invocationYears`}),children:e=>B.jsx(n,{rows:e,columns:W,keyOf:({id:e})=>e})})})})})}function K({tool:e}){let n=e=>e?.join(`, `)||null,i=e.rateLimits?.map(({calls:e,perSeconds:t,scope:n})=>`${e} in ${E(t*v)} for each ${n.toLowerCase()}`);return B.jsx(t,{of:{Effect:B.jsx(N,{of:e.sideEffectClass}),Risk:B.jsx(A,{of:e.riskClass}),Approval:e.needsApproval?`Every call`:`Only if declared destructive`,Kind:r(e.kind),Sandbox:r(e.sandboxKind),Timeout:E(e.timeoutSeconds*v),Tries:e.retryPolicy?.maxTries,"Rate limits":i&&(i.join(`; `)||`None`),"Only subjects":n(e.authorization?.subjects),"Only projects":n(e.authorization?.projectIds),"Only in":n(e.authorization?.environmentIds),"Only callers":n(e.authorization?.callerKinds),Secrets:n(e.secretDependencies??[]),Receipt:e.auditRequirements?.receiptRequired&&`Required`,Release:B.jsx(l,{kind:`release`,id:e.release?.id})}})}export{G as default};