import{An as e,C as t,Cn as n,Ct as r,Dn as i,H as a,In as o,Jn as s,Kn as c,M as l,Qn as u,Qt as d,S as f,Ut as p,V as m,Vn as h,Xn as g,Zn as _,Zt as v,dt as y,er as b,gt as x,i as S,it as C,nn as w,nt as T,or as E,qt as D,r as O,rn as k,rr as A,s as j,t as M,wt as N,x as P}from"./dashboard-CzE5c1u2.js";import{t as F}from"./carriers-Zu_yGv3T.js";import{n as I,t as L}from"./history-BbFFNQbx.js";import{n as R}from"./retention-C6Dy4vDz.js";import{n as z}from"./section-BIPwD1bx.js";import{a as B}from"./preload-helper-BIIfyhQC.js";var V=B(),H=b(`query Tool($toolId: String!, $version: String!, $history: String) {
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
  }`,[O,_,I]),U=b(`query ToolBlastRadius($toolId: String!, $version: String!, $after: String) {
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
  }`,[r,m,u]);function W(e){let t=new Map;for(let n of e){let e=t.get(n.run?.id);t.set(n.run?.id,{...e??n,calls:(e?.calls??0)+1})}return[...t.values()]}var G=[{header:`Run`,cell:({id:e,run:t,calls:r})=>V.jsx(w,{below:n(r,`call`),children:t?V.jsx(D,{kind:`run`,id:t.id,focus:e}):`No run`})},{header:`Merged`,cell:({run:e})=>V.jsx(N,{of:e?.proposals?.nodes})},{header:`Shipped`,cell:({run:e})=>V.jsx(a,{of:e?.rollouts?.nodes})},{header:`Last call`,kind:`figure`,cell:({startedAt:e})=>V.jsx(p,{at:e})}];function K(){let{id:n,version:r}=E({from:`/tools/versions/$id/$version`}),{after:i,history:a}=y().params,o=c(H,{toolId:n,version:r,history:a}),l=c(U,{toolId:n,version:r,after:i},{everyMs:e}),u=o.data?.tool;if(!u)return V.jsx(P,{noun:`Tool version`,parent:z,part:g(o,`tool`),asked:[o]});let p=`${n} ${r}`,m=s(g(l,`tool`,`invocations`),e=>({...e,nodes:W(e.nodes)})),h=V.jsxs(V.Fragment,{children:[V.jsx(x,{title:`Rules`,padded:!0,children:V.jsx(q,{tool:u})}),u.inputSchema!==null&&V.jsx(x,{title:`Input schema`,padded:!0,children:V.jsx(d,{value:u.inputSchema})}),V.jsx(L,{part:g(o,`tool`,`history`)})]}),_=V.jsx(A,{to:`/tools/calls`,search:{tool:n},children:`Calls to any version`});return V.jsx(f,{title:p,parent:z,badge:V.jsx(S,{tool:u,pill:!0}),summary:u.description??u.title,actions:V.jsx(k,{available:u.availableActions,commands:j(u),subject:p}),asked:[o,l],children:V.jsxs(t,{aside:h,children:[V.jsx(x,{title:`Blast radius`,note:`What the runs that called this version merged and shipped`,tools:_,children:V.jsx(T,{part:m,empty:V.jsx(R,{noun:`calls`,period:`invocationYears`}),children:e=>V.jsx(C,{rows:e,columns:G,keyOf:({id:e})=>e})})}),V.jsx(F,{madeWithTool:`${n}@${r}`})]})})}function q({tool:e}){let t=e=>e?.join(`, `)||null,n=e.rateLimits?.map(({calls:e,perSeconds:t,scope:n})=>`${e} in ${i(t*o)} for each ${n.toLowerCase()}`);return V.jsx(v,{of:{Effect:V.jsx(l,{of:e.sideEffectClass}),Risk:V.jsx(M,{of:e.riskClass}),Approval:e.needsApproval?`Every call`:`Only if declared destructive`,Kind:h(e.kind),Sandbox:h(e.sandboxKind),Timeout:i(e.timeoutSeconds*o),Tries:e.retryPolicy?.maxTries,"Rate limits":n&&(n.join(`; `)||`None`),"Only subjects":t(e.authorization?.subjects),"Only projects":t(e.authorization?.projectIds),"Only in":t(e.authorization?.environmentIds),"Only callers":t(e.authorization?.callerKinds),Secrets:t(e.secretDependencies??[]),Receipt:e.auditRequirements?.receiptRequired&&`Required`,Release:V.jsx(D,{kind:`release`,id:e.release?.id})}})}export{K as default};