import{A as e,D as t,Gt as n,It as r,Jt as i,Ln as a,M as o,Mt as s,Pn as c,Rn as l,S as u,T as d,Tn as f,Ut as p,Vn as m,Vt as h,_ as g,ct as _,g as v,h as y,kn as b,on as x,ot as S,qt as C,ut as w,zn as T,zt as E}from"./dashboard-Bu6-HwOq.js";import{i as D,n as O,r as k,t as A}from"./filters-mIZLgARm.js";import{n as j}from"./retention-Dj_InfaT.js";import{r as M}from"./section-PraeNJRY.js";import{a as N}from"./preload-helper-BIIfyhQC.js";var P=N(),F=m(`query Webhooks($endpoints: String, $filter: WebhookDeliveryFilter, $after: String) {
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
  }`,[l,T]),I=m(`
  query WebhookPayload($id: ID!) { webhookDelivery(id: $id) { payload } }
`),L=[`APPLIED`,`WAITING`,`IGNORED`,`REJECTED`],R=[{header:`Endpoint`,cell:({name:e,system:t})=>P.jsx(n,{below:e&&b(t),children:e??b(t)})},{header:`Project`,cell:({project:e})=>P.jsx(r,{kind:`project`,id:e?.id})},{header:`Address`,kind:`prose`,cell:({path:e})=>P.jsx(E,{text:location.origin+e,shown:e})},{header:`Last delivery`,kind:`figure`,cell:({deliveries:e})=>P.jsx(s,{at:e?.nodes[0]?.receivedAt})},{header:`Actions`,kind:`actions`,cell:({id:e,name:t,path:n,availableActions:r})=>P.jsx(i,{available:r,commands:v(e),subject:t??n})}],z=[{header:`Event`,cell:({event:e,action:t,endpoint:r})=>P.jsx(n,{below:r?.name??r?.project?.id,children:P.jsx(`code`,{children:t?`${e}.${t}`:e})})},{header:`Outcome`,cell:({outcome:e,timesReceived:t})=>P.jsx(n,{below:t>1&&`Sent ${t} times`,children:P.jsx(x,{of:e})})},{header:`About`,kind:`prose`,cell:e=>P.jsx(V,{...e})},{header:`Received`,kind:`figure`,cell:({receivedAt:e})=>P.jsx(s,{at:e})},{header:`Actions`,kind:`actions`,cell:({id:e,event:t,availableActions:n})=>P.jsx(i,{available:n,commands:[g(e)],subject:t,review:P.jsx(H,{id:e})})}];function B(){let{params:n,during:r}=e(),i={outcomes:t(n.outcome,L),externalId:n.delivery,during:r},s=c(F,{filter:i,endpoints:n.endpoints,after:n.after}),l=P.jsx(S,{icon:`change`,title:`No webhook endpoints`,children:`Add one, and GitHub or Azure DevOps can report pull requests and pipelines.`}),f=P.jsxs(k,{children:[P.jsx(A,{name:`outcome`,label:`Outcome`,of:L}),P.jsx(O,{}),P.jsx(D,{name:`delivery`,label:`Provider's id`})]});return P.jsxs(o,{...M,actions:P.jsx(C,{needs:`ADMIN`,command:y}),asked:[s],children:[P.jsx(w,{title:`Endpoints`,children:P.jsx(u,{part:a(s,`webhookEndpoints`),cursor:`endpoints`,columns:R,keyOf:d,empty:l})}),P.jsx(w,{title:`Deliveries`,tools:f,children:P.jsx(u,{part:a(s,`webhookDeliveries`),columns:z,keyOf:d,empty:P.jsx(j,{noun:`deliveries`,period:`webhookDeliveryDays`})})})]})}function V({detail:e,proposal:t,pipelineRun:n}){let i=n??t;return i?P.jsx(r,{kind:n?`pipelineRun`:`proposal`,id:i.id,children:e??void 0}):e?f(e):P.jsx(p,{})}function H({id:e}){let t=a(c(I,{id:e}),`webhookDelivery`,`payload`);return P.jsx(_,{part:t,missing:P.jsx(`p`,{className:`muted`,children:`Only an admin sees what the provider sent.`}),children:e=>P.jsx(h,{value:e})})}export{B as default};