import{$t as e,A as t,E as n,Jn as r,Ln as i,Nn as a,Tn as o,Wn as s,ar as c,bt as l,ct as u,d,dn as f,dt as p,er as m,f as h,gr as g,ht as _,in as v,j as y,jn as b,lr as x,nn as S,or as C,pr as w,rn as T,rt as E,sr as D,tr as O,un as k,ut as A}from"./dashboard-B15uvjgM.js";import{t as j}from"./carriers-D2QHY-rV.js";import{n as M,t as N}from"./history-uc4ER8LF.js";import{n as P}from"./retention-RdzAN70W.js";import{n as F}from"./section-BIPwD1bx.js";import{a as I}from"./preload-helper-BIIfyhQC.js";var L=I(),R=x(`query Tool($toolId: String!, $version: String!, $history: String) {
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
  }`,[A,C,M]),z=x(`query ToolBlastRadius($toolId: String!, $version: String!, $after: String) {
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
  }`,[t,d,D]),B=[{header:`Run`,cell:({run:t})=>L.jsx(e,{kind:`run`,id:t?.id})},{header:`Merged`,cell:({run:e})=>L.jsx(y,{of:e?.proposals?.nodes})},{header:`Shipped`,cell:({run:e})=>L.jsx(h,{of:e?.rollouts?.nodes})},{header:`Calls`,kind:`figure`,cell:({calls:e})=>s(e)}];function V(){let{id:e,version:t}=g({from:`/tools/versions/$id/$version`}),{after:r,history:i}=b().params,s=O(R,{toolId:e,version:t,history:i}),l=O(z,{toolId:e,version:t,after:r}),u=s.data?.tool;if(!u)return L.jsx(S,{noun:`Tool version`,parent:F,part:c(s,`tool`),asked:[s]});let d=`${e} ${t}`,{startedCalls:m,runUses:h}=l.data?.tool??{},y=h&&`${a(h.totalCount??0,`run`)} · ${a(m??0,`call`)} that started`,x=L.jsxs(L.Fragment,{children:[L.jsx(o,{title:`Rules`,padded:!0,children:L.jsx(H,{tool:u})}),u.inputSchema!==null&&L.jsx(o,{title:`Input schema`,padded:!0,children:L.jsx(f,{value:u.inputSchema})}),L.jsx(N,{part:c(s,`tool`,`history`)})]}),C=L.jsx(w,{to:`/tools/calls`,search:{tool:e,version:t},children:`Every call`});return L.jsx(T,{title:d,parent:F,badge:L.jsx(p,{tool:u,pill:!0}),summary:u.description??u.title,actions:L.jsx(E,{available:u.availableActions,commands:_(u),subject:d}),asked:[s,l],children:L.jsxs(v,{aside:x,children:[L.jsx(o,{title:`Blast radius`,note:y,tools:C,children:L.jsx(n,{part:c(l,`tool`,`runUses`),columns:B,keyOf:({run:e})=>e?.id??``,empty:L.jsx(P,{noun:`runs`,period:`invocationYears`})})}),L.jsx(j,{madeWithTool:`${e}@${t}`})]})})}function H({tool:t}){let n=e=>e?.join(`, `)||null,a=t.rateLimits?.map(({calls:e,perSeconds:t,scope:n})=>`${e} in ${i(t*r)} for each ${n.toLowerCase()}`);return L.jsx(k,{of:{Effect:L.jsx(l,{of:t.sideEffectClass}),Risk:L.jsx(u,{of:t.riskClass}),Approval:t.needsApproval?`Every call`:`Only if declared destructive`,Kind:m(t.kind),Sandbox:m(t.sandboxKind),Timeout:i(t.timeoutSeconds*r),Tries:t.retryPolicy?.maxTries,"Rate limits":a&&(a.join(`; `)||`None`),"Only subjects":n(t.authorization?.subjects),"Only projects":n(t.authorization?.projectIds),"Only in":n(t.authorization?.environmentIds),"Only callers":n(t.authorization?.callerKinds),Secrets:n(t.secretDependencies??[]),Receipt:t.auditRequirements?.receiptRequired&&`Required`,Release:L.jsx(e,{kind:`release`,id:t.release?.id})}})}export{V as default};