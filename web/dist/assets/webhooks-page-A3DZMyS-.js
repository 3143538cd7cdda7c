import{Ft as e,Hn as t,Ht as n,Jt as r,Kn as i,Kt as a,Nn as o,Rn as s,S as c,Un as l,Wn as u,Wt as d,Xt as f,Zt as p,_ as m,at as h,ct as g,dt as _,et as v,g as y,h as b,kn as x,ln as S,lt as C,pt as w,rt as T,zt as E}from"./dashboard-DkS8NQJ4.js";import{i as D,n as O,r as k,t as A}from"./filters-D4QtAuwg.js";import{n as j}from"./retention-BysciG3y.js";import{r as M}from"./section-PraeNJRY.js";import{a as N}from"./preload-helper-BIIfyhQC.js";var P=N(),F=i(`query Webhooks($endpoints: String, $filter: WebhookDeliveryFilter, $after: String) {
    webhookEndpoints(first: 20, after: $endpoints) {
      nodes {
        id name system path agentLogins refusedRequests lastRefusedAt
        project { id }
        deliveries(first: 1) { nodes { receivedAt } }
        availableActions { ...Available }
      }
      pageInfo { ...More }
    }
    webhookDeliveries(filter: $filter, first: 25, after: $after) {
      nodes {
        id event action outcome detail timesReceived receivedAt
        endpoint { name project { id } }
        proposal { id }
        pipelineRun { id }
        availableActions { ...Available }
      }
      pageInfo { ...More }
    }
  }`,[l,u]),I=i(`
  query WebhookPayload($id: ID!) { webhookDelivery(id: $id) { payload } }
`),L=[`APPLIED`,`WAITING`,`IGNORED`,`REJECTED`],R=[{header:`Endpoint`,cell:({name:e,system:t})=>P.jsx(r,{below:e&&o(t),children:e??o(t)})},{header:`Project`,cell:({project:e})=>P.jsx(E,{kind:`project`,id:e?.id})},{header:`Address`,kind:`prose`,cell:({path:e})=>P.jsx(n,{text:location.origin+e,shown:e})},{header:`Wrong secret`,kind:`figure`,cell:({refusedRequests:t,lastRefusedAt:n})=>t>0?P.jsx(r,{below:P.jsx(e,{at:n}),children:t}):P.jsx(a,{})},{header:`Last delivery`,kind:`figure`,cell:({deliveries:t})=>P.jsx(e,{at:t?.nodes[0]?.receivedAt})},{header:`Actions`,kind:`actions`,cell:({id:e,name:t,path:n,agentLogins:r,availableActions:i})=>P.jsx(p,{available:i,commands:y(e,r),subject:t??n})}],z=[{header:`Event`,cell:({event:e,action:t,endpoint:n})=>P.jsx(r,{below:n?.name??n?.project?.id,children:P.jsx(`code`,{children:t?`${e}.${t}`:e})})},{header:`Outcome`,cell:({outcome:e,timesReceived:t})=>P.jsx(r,{below:t>1&&`Sent ${t} times`,children:P.jsx(S,{of:e})})},{header:`About`,kind:`prose`,cell:e=>P.jsx(V,{...e})},{header:`Received`,kind:`figure`,cell:({receivedAt:t})=>P.jsx(e,{at:t})},{header:`Actions`,kind:`actions`,cell:({id:e,event:t,availableActions:n})=>P.jsx(p,{available:n,commands:[m(e)],subject:t,review:P.jsx(H,{id:e})})}];function B(){let{params:e,during:n}=g(),r={outcomes:h(e.outcome,L),externalId:e.delivery,during:n},i=s(F,{filter:r,endpoints:e.endpoints,after:e.after}),a=P.jsx(C,{icon:`change`,title:`No webhook endpoints`,children:`Add one, and GitHub or Azure DevOps can report pull requests and pipelines.`}),o=P.jsxs(k,{children:[P.jsx(A,{name:`outcome`,label:`Outcome`,of:L}),P.jsx(O,{}),P.jsx(D,{name:`delivery`,label:`Provider's id`})]});return P.jsxs(c,{...M,actions:P.jsx(f,{needs:`ADMIN`,command:b}),asked:[i],children:[P.jsx(w,{title:`Endpoints`,children:P.jsx(v,{part:t(i,`webhookEndpoints`),cursor:`endpoints`,columns:R,keyOf:T,empty:a})}),P.jsx(w,{title:`Deliveries`,tools:o,children:P.jsx(v,{part:t(i,`webhookDeliveries`),columns:z,keyOf:T,empty:P.jsx(j,{noun:`deliveries`,period:`webhookDeliveryDays`})})})]})}function V({detail:e,proposal:t,pipelineRun:n}){let r=n??t;return r?P.jsx(E,{kind:n?`pipelineRun`:`proposal`,id:r.id,children:e??void 0}):e?x(e):P.jsx(a,{})}function H({id:e}){let n=t(s(I,{id:e}),`webhookDelivery`,`payload`);return P.jsx(_,{part:n,missing:P.jsx(`p`,{className:`muted`,children:`Only an admin sees what the provider sent.`}),children:e=>P.jsx(d,{value:e})})}export{B as default};