import{Kn as e,Ln as t,Qn as n,Qt as r,S as i,Ut as a,Vn as o,Xn as s,Xt as c,Zn as l,_ as u,_n as d,an as f,ct as p,dt as m,en as h,er as g,ft as _,g as v,gt as y,h as b,in as x,mt as S,nn as C,ot as w,qt as T,rt as E}from"./dashboard-CzE5c1u2.js";import{i as D,n as O,r as k,t as A}from"./filters-mngfFEur.js";import{n as j}from"./retention-C6Dy4vDz.js";import{r as M}from"./section-PraeNJRY.js";import{a as N}from"./preload-helper-BIIfyhQC.js";var P=N(),F=g(`query Webhooks($endpoints: String, $filter: WebhookDeliveryFilter, $after: String) {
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
  }`,[l,n]),I=g(`
  query WebhookPayload($id: ID!) { webhookDelivery(id: $id) { payload } }
`),L=[`APPLIED`,`WAITING`,`IGNORED`,`REJECTED`],R=[{header:`Endpoint`,cell:({name:e,system:t})=>P.jsx(C,{below:e&&o(t),children:e??o(t)})},{header:`Project`,cell:({project:e})=>P.jsx(T,{kind:`project`,id:e?.id})},{header:`Address`,kind:`prose`,cell:({path:e})=>P.jsx(c,{text:location.origin+e,shown:e})},{header:`Wrong secret`,kind:`figure`,cell:({refusedRequests:e,lastRefusedAt:t})=>e>0?P.jsx(C,{below:P.jsx(a,{at:t}),children:e}):P.jsx(h,{})},{header:`Last delivery`,kind:`figure`,cell:({deliveries:e})=>P.jsx(a,{at:e?.nodes[0]?.receivedAt})},{header:`Actions`,kind:`actions`,cell:({id:e,name:t,path:n,agentLogins:r,availableActions:i})=>P.jsx(f,{available:i,commands:v(e,r),subject:t??n})}],z=[{header:`Event`,cell:({event:e,action:t,endpoint:n})=>P.jsx(C,{below:n?.name??n?.project?.id,children:P.jsx(`code`,{children:t?`${e}.${t}`:e})})},{header:`Outcome`,cell:({outcome:e,timesReceived:t})=>P.jsx(C,{below:t>1&&`Sent ${t} times`,children:P.jsx(d,{of:e})})},{header:`About`,kind:`prose`,cell:e=>P.jsx(V,{...e})},{header:`Received`,kind:`figure`,cell:({receivedAt:e})=>P.jsx(a,{at:e})},{header:`Actions`,kind:`actions`,cell:({id:e,event:t,availableActions:n})=>P.jsx(f,{available:n,commands:[u(e)],subject:t,review:P.jsx(H,{id:e})})}];function B(){let{params:t,during:n}=m(),r={outcomes:p(t.outcome,L),externalId:t.delivery,during:n},a=e(F,{filter:r,endpoints:t.endpoints,after:t.after}),o=P.jsx(_,{icon:`change`,title:`No webhook endpoints`,children:`Add one, and GitHub or Azure DevOps can report pull requests and pipelines.`}),c=P.jsxs(k,{children:[P.jsx(A,{name:`outcome`,label:`Outcome`,of:L}),P.jsx(O,{}),P.jsx(D,{name:`delivery`,label:`Provider's id`})]});return P.jsxs(i,{...M,actions:P.jsx(x,{needs:`ADMIN`,command:b}),asked:[a],children:[P.jsx(y,{title:`Endpoints`,children:P.jsx(E,{part:s(a,`webhookEndpoints`),cursor:`endpoints`,columns:R,keyOf:w,empty:o})}),P.jsx(y,{title:`Deliveries`,tools:c,children:P.jsx(E,{part:s(a,`webhookDeliveries`),columns:z,keyOf:w,empty:P.jsx(j,{noun:`deliveries`,period:`webhookDeliveryDays`})})})]})}function V({detail:e,proposal:n,pipelineRun:r}){let i=r??n;return i?P.jsx(T,{kind:r?`pipelineRun`:`proposal`,id:i.id,children:e??void 0}):e?t(e):P.jsx(h,{})}function H({id:t}){let n=s(e(I,{id:t}),`webhookDelivery`,`payload`);return P.jsx(S,{part:n,missing:P.jsx(`p`,{className:`muted`,children:`Only an admin sees what the provider sent.`}),children:e=>P.jsx(r,{value:e})})}export{B as default};