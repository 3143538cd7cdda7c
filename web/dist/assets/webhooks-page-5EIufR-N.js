import{A as e,Cn as t,D as n,Dn as r,Fn as i,Gt as a,In as o,It as s,Jt as c,Ln as l,M as u,Mn as d,Mt as f,S as p,T as m,Ut as h,Vt as g,_,ct as v,g as y,h as b,on as x,ot as S,qt as C,ut as w,zn as T,zt as E}from"./dashboard-WhenK1v6.js";import{i as D,n as O,r as k,t as A}from"./filters-CAAwaXUG.js";import{n as j}from"./retention-CBPmTVjM.js";import{r as M}from"./section-PraeNJRY.js";import{a as N}from"./preload-helper-BIIfyhQC.js";var P=N(),F=T(`query Webhooks($endpoints: String, $filter: WebhookDeliveryFilter, $after: String) {
    webhookEndpoints(first: 20, after: $endpoints) {
      nodes {
        id name system path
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
  }`,[o,l]),I=T(`
  query WebhookPayload($id: ID!) { webhookDelivery(id: $id) { payload } }
`),L=[`APPLIED`,`WAITING`,`IGNORED`,`REJECTED`],R=[{header:`Endpoint`,cell:({name:e,system:t})=>P.jsx(a,{below:e&&r(t),children:e??r(t)})},{header:`Project`,cell:({project:e})=>P.jsx(s,{kind:`project`,id:e?.id})},{header:`Address`,kind:`prose`,cell:({path:e})=>P.jsx(E,{text:location.origin+e,shown:e})},{header:`Last delivery`,kind:`figure`,cell:({deliveries:e})=>P.jsx(f,{at:e?.nodes[0]?.receivedAt})},{header:`Actions`,kind:`actions`,cell:({id:e,name:t,path:n,availableActions:r})=>P.jsx(c,{available:r,commands:y(e),subject:t??n})}],z=[{header:`Event`,cell:({event:e,action:t,endpoint:n})=>P.jsx(a,{below:n?.name??n?.project?.id,children:P.jsx(`code`,{children:t?`${e}.${t}`:e})})},{header:`Outcome`,cell:({outcome:e,timesReceived:t})=>P.jsx(a,{below:t>1&&`Sent ${t} times`,children:P.jsx(x,{of:e})})},{header:`About`,kind:`prose`,cell:e=>P.jsx(V,{...e})},{header:`Received`,kind:`figure`,cell:({receivedAt:e})=>P.jsx(f,{at:e})},{header:`Actions`,kind:`actions`,cell:({id:e,event:t,availableActions:n})=>P.jsx(c,{available:n,commands:[_(e)],subject:t,review:P.jsx(H,{id:e})})}];function B(){let{params:t,during:r}=e(),a={outcomes:n(t.outcome,L),externalId:t.delivery,during:r},o=d(F,{filter:a,endpoints:t.endpoints,after:t.after}),s=P.jsx(S,{icon:`change`,title:`No webhook endpoints`,children:`Add one, and GitHub or Azure DevOps can report pull requests and pipelines.`}),c=P.jsxs(k,{children:[P.jsx(A,{name:`outcome`,label:`Outcome`,of:L}),P.jsx(O,{}),P.jsx(D,{name:`delivery`,label:`Provider's id`})]});return P.jsxs(u,{...M,actions:P.jsx(C,{needs:`ADMIN`,command:b}),asked:[o],children:[P.jsx(w,{title:`Endpoints`,children:P.jsx(p,{part:i(o,`webhookEndpoints`),cursor:`endpoints`,columns:R,keyOf:m,empty:s})}),P.jsx(w,{title:`Deliveries`,tools:c,children:P.jsx(p,{part:i(o,`webhookDeliveries`),columns:z,keyOf:m,empty:P.jsx(j,{noun:`deliveries`,period:`webhookDeliveryDays`})})})]})}function V({detail:e,proposal:n,pipelineRun:r}){let i=r??n;return i?P.jsx(s,{kind:r?`pipelineRun`:`proposal`,id:i.id,children:e??void 0}):e?t(e):P.jsx(h,{})}function H({id:e}){let t=i(d(I,{id:e}),`webhookDelivery`,`payload`);return P.jsx(v,{part:t,missing:P.jsx(`p`,{className:`muted`,children:`Only an admin sees what the provider sent.`}),children:e=>P.jsx(g,{value:e})})}export{B as default};