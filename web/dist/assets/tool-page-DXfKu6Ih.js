import{$n as e,A as t,An as n,E as r,In as i,Mn as a,Qt as o,Un as s,ar as c,cr as l,d as u,er as d,f,fr as p,hr as m,ir as h,j as g,ln as _,lt as v,mt as y,nn as b,nt as x,or as S,qn as C,rn as w,st as T,tn as E,un as D,ut as O,wn as k,yt as A}from"./dashboard-ACEpno6u.js";import{t as j}from"./carriers-IVGjlKaz.js";import{n as M,t as N}from"./history-BdYHnqmL.js";import{n as P}from"./retention-D12g_NkV.js";import{n as F}from"./section-BIPwD1bx.js";import{a as I}from"./preload-helper-BIIfyhQC.js";var L=I(),R=l(`query Tool($toolId: String!, $version: String!, $history: String) {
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
  }`,[v,c,M]),z=l(`query ToolBlastRadius($toolId: String!, $version: String!, $after: String) {
    tool(toolId: $toolId, version: $version) {
      startedCalls
      runUses(first: 25, after: $after) {
        nodes {
          calls
          run {
            id
            proposals(filter: { states: [MERGED] }, first: 10) { nodes { ...ProposalChip } }
            rollouts(first: 10) { nodes { ...RolloutChip } }
          }
        }
        totalCount
        pageInfo { ...More }
      }
    }
  }`,[t,u,S]),B=[{header:`Run`,cell:({run:e})=>L.jsx(o,{kind:`run`,id:e?.id})},{header:`Merged`,cell:({run:e})=>L.jsx(g,{of:e?.proposals?.nodes})},{header:`Shipped`,cell:({run:e})=>L.jsx(f,{of:e?.rollouts?.nodes})},{header:`Calls`,kind:`figure`,cell:({calls:e})=>s(e)}];function V(){let{id:e,version:t}=m({from:`/tools/versions/$id/$version`}),{after:i,history:o}=n().params,s=d(R,{toolId:e,version:t,history:o}),c=d(z,{toolId:e,version:t,after:i}),l=s.data?.tool;if(!l)return L.jsx(E,{noun:`Tool version`,parent:F,part:h(s,`tool`),asked:[s]});let u=`${e} ${t}`,{startedCalls:f,runUses:g}=c.data?.tool??{},_=g&&`${a(g.totalCount??0,`run`)} · ${a(f??0,`call`)} that started`,v=L.jsxs(L.Fragment,{children:[L.jsx(k,{title:`Rules`,padded:!0,children:L.jsx(H,{tool:l})}),l.inputSchema!==null&&L.jsx(k,{title:`Input schema`,padded:!0,children:L.jsx(D,{value:l.inputSchema})}),L.jsx(N,{part:h(s,`tool`,`history`)})]}),S=L.jsx(p,{to:`/tools/calls`,search:{tool:e,version:t},children:`Every call`});return L.jsx(b,{title:u,parent:F,badge:L.jsx(O,{tool:l,pill:!0}),summary:l.description??l.title,actions:L.jsx(x,{available:l.availableActions,commands:y(l),subject:u}),asked:[s,c],children:L.jsxs(w,{aside:v,children:[L.jsx(k,{title:`Blast radius`,note:_,tools:S,children:L.jsx(r,{part:h(c,`tool`,`runUses`),columns:B,keyOf:({run:e})=>e?.id??``,empty:L.jsx(P,{noun:`runs`,period:`invocationYears`})})}),L.jsx(j,{madeWithTool:`${e}@${t}`})]})})}function H({tool:t}){let n=e=>e?.join(`, `)||null,r=t.rateLimits?.map(({calls:e,perSeconds:t,scope:n})=>`${e} in ${i(t*C)} for each ${n.toLowerCase()}`);return L.jsx(_,{of:{Effect:L.jsx(A,{of:t.sideEffectClass}),Risk:L.jsx(T,{of:t.riskClass}),Approval:t.needsApproval?`Every call`:`Only if declared destructive`,Kind:e(t.kind),Sandbox:e(t.sandboxKind),Timeout:i(t.timeoutSeconds*C),Tries:t.retryPolicy?.maxTries,"Rate limits":r&&(r.join(`; `)||`None`),"Only subjects":n(t.authorization?.subjects),"Only projects":n(t.authorization?.projectIds),"Only in":n(t.authorization?.environmentIds),"Only callers":n(t.authorization?.callerKinds),Secrets:n(t.secretDependencies??[]),Receipt:t.auditRequirements?.receiptRequired&&`Required`,Release:L.jsx(o,{kind:`release`,id:t.release?.id})}})}export{V as default};