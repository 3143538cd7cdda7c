import{$ as e,Bn as t,C as n,Ft as r,Hn as i,Jt as a,Kn as o,Nn as s,On as c,Qn as l,R as u,Rn as d,S as f,Sn as p,Un as m,Ut as h,Wn as g,Wt as _,Yn as v,Yt as y,ct as b,gt as x,hn as S,ht as C,i as w,k as T,pt as E,r as D,s as O,t as k,tt as A,x as j,yn as M,z as N,zt as P}from"./dashboard-DkS8NQJ4.js";import{t as F}from"./carriers-BSadDF52.js";import{n as I,t as L}from"./history-DOBAgQon.js";import{n as R}from"./retention-BysciG3y.js";import{n as z}from"./section-BlHqPvKQ.js";import{a as B}from"./preload-helper-BIIfyhQC.js";var V=B(),H=o(`query Tool($toolId: String!, $version: String!, $history: String) {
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
  }`,[D,m,I]),U=o(`query ToolBlastRadius($toolId: String!, $version: String!, $after: String) {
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
  }`,[C,u,g]);function W(e){let t=new Map;for(let n of e){let e=t.get(n.run?.id);t.set(n.run?.id,{...e??n,calls:(e?.calls??0)+1})}return[...t.values()]}var G=[{header:`Run`,cell:({id:e,run:t,calls:n})=>V.jsx(a,{below:S(n,`call`),children:t?V.jsx(P,{kind:`run`,id:t.id,focus:e}):`No run`})},{header:`Merged`,cell:({run:e})=>V.jsx(x,{of:e?.proposals?.nodes})},{header:`Shipped`,cell:({run:e})=>V.jsx(N,{of:e?.rollouts?.nodes})},{header:`Last call`,kind:`figure`,cell:({startedAt:e})=>V.jsx(r,{at:e})}];function K(){let{id:r,version:a}=l({from:`/tools/versions/$id/$version`}),{after:o,history:s}=b().params,c=d(H,{toolId:r,version:a,history:s}),u=d(U,{toolId:r,version:a,after:o},{everyMs:p}),m=c.data?.tool;if(!m)return V.jsx(j,{noun:`Tool version`,parent:z,part:i(c,`tool`),asked:[c]});let h=`${r} ${a}`,g=t(i(u,`tool`,`invocations`),e=>({...e,nodes:W(e.nodes)})),x=V.jsxs(V.Fragment,{children:[V.jsx(E,{title:`Rules`,padded:!0,children:V.jsx(q,{tool:m})}),m.inputSchema!==null&&V.jsx(E,{title:`Input schema`,padded:!0,children:V.jsx(_,{value:m.inputSchema})}),V.jsx(L,{part:i(c,`tool`,`history`)})]}),S=V.jsx(v,{to:`/tools/calls`,search:{tool:r},children:`Calls to any version`});return V.jsx(f,{title:h,parent:z,badge:V.jsx(w,{tool:m,pill:!0}),summary:m.description??m.title,actions:V.jsx(y,{available:m.availableActions,commands:O(m),subject:h}),asked:[c,u],children:V.jsxs(n,{aside:x,children:[V.jsx(E,{title:`Blast radius`,note:`What the runs that called this version merged and shipped`,tools:S,children:V.jsx(e,{part:g,empty:V.jsx(R,{noun:`calls`,period:`invocationYears`}),children:e=>V.jsx(A,{rows:e,columns:G,keyOf:({id:e})=>e})})}),V.jsx(F,{madeWithTool:`${r}@${a}`})]})})}function q({tool:e}){let t=e=>e?.join(`, `)||null,n=e.rateLimits?.map(({calls:e,perSeconds:t,scope:n})=>`${e} in ${M(t*c)} for each ${n.toLowerCase()}`);return V.jsx(h,{of:{Effect:V.jsx(T,{of:e.sideEffectClass}),Risk:V.jsx(k,{of:e.riskClass}),Approval:e.needsApproval?`Every call`:`Only if declared destructive`,Kind:s(e.kind),Sandbox:s(e.sandboxKind),Timeout:M(e.timeoutSeconds*c),Tries:e.retryPolicy?.maxTries,"Rate limits":n&&(n.join(`; `)||`None`),"Only subjects":t(e.authorization?.subjects),"Only projects":t(e.authorization?.projectIds),"Only in":t(e.authorization?.environmentIds),"Only callers":t(e.authorization?.callerKinds),Secrets:t(e.secretDependencies??[]),Receipt:e.auditRequirements?.receiptRequired&&`Required`,Release:V.jsx(P,{kind:`release`,id:e.release?.id})}})}export{K as default};