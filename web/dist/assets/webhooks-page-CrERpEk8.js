import{$t as e,Cn as t,E as n,Mt as r,Nt as i,O as a,On as o,Pt as s,Tn as c,Yn as l,_n as u,an as d,ar as f,at as p,dn as m,er as h,hn as g,it as _,jn as v,ln as y,lr as b,or as x,pn as S,rn as C,sr as w,tr as T,xn as E}from"./dashboard-B15uvjgM.js";import{i as D,n as O,r as k,t as A}from"./filters-B0Fbfu-b.js";import{n as j}from"./retention-RdzAN70W.js";import{r as M}from"./section-PraeNJRY.js";import{a as N}from"./preload-helper-BIIfyhQC.js";var P=N(),F=b(`query Webhooks($endpoints: String, $filter: WebhookDeliveryFilter, $after: String) {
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
  }`,[x,w]),I=b(`
  query WebhookPayload($id: ID!) { webhookDelivery(id: $id) { payload } }
`),L=[`APPLIED`,`WAITING`,`IGNORED`,`REJECTED`],R=[{header:`Endpoint`,cell:({name:e,system:t})=>P.jsx(g,{below:e&&h(t),children:e??h(t)})},{header:`Project`,cell:({project:t})=>P.jsx(e,{kind:`project`,id:t?.id})},{header:`Address`,kind:`prose`,cell:({path:e})=>P.jsx(y,{text:location.origin+e,shown:e})},{header:`Wrong secret`,kind:`figure`,cell:({refusedRequests:e,lastRefusedAt:t})=>e>0?P.jsx(g,{below:P.jsx(d,{at:t}),children:e}):P.jsx(S,{})},{header:`Last delivery`,kind:`figure`,cell:({deliveries:e})=>P.jsx(d,{at:e?.nodes[0]?.receivedAt})},{header:`Actions`,kind:`actions`,cell:({id:e,name:t,path:n,agentLogins:r,availableActions:a})=>P.jsx(p,{available:a,commands:i(e,r),subject:t??n})}],z=[{header:`Event`,cell:({event:e,action:t,endpoint:n})=>P.jsx(g,{below:n?.name??n?.project?.id,children:P.jsx(`code`,{children:t?`${e}.${t}`:e})})},{header:`Outcome`,cell:({outcome:e,timesReceived:t})=>P.jsx(g,{below:e===`WAITING`?`Until a proposal has its branch`:t>1&&`Sent ${t} times`,children:P.jsx(u,{of:e})})},{header:`About`,kind:`prose`,cell:e=>P.jsx(V,{...e})},{header:`Received`,kind:`figure`,cell:({receivedAt:e})=>P.jsx(d,{at:e})},{header:`Actions`,kind:`actions`,cell:({id:e,event:t,availableActions:n})=>P.jsx(p,{available:n,commands:[s(e)],subject:t,review:P.jsx(H,{id:e})})}];function B(){let{params:e,during:t}=v(),i={outcomes:o(e.outcome,L),externalId:e.delivery,during:t},s=T(F,{filter:i,endpoints:e.endpoints,after:e.after}),l=P.jsx(E,{icon:`change`,title:`No webhook endpoints`,children:`Add one, and GitHub or Azure DevOps can report pull requests and pipelines.`}),u=P.jsxs(k,{children:[P.jsx(A,{name:`outcome`,label:`Outcome`,of:L}),P.jsx(O,{}),P.jsx(D,{name:`delivery`,label:`Provider's id`})]});return P.jsxs(C,{...M,actions:P.jsx(_,{needs:`ADMIN`,command:r}),asked:[s],children:[P.jsx(c,{title:`Endpoints`,children:P.jsx(n,{part:f(s,`webhookEndpoints`),cursor:`endpoints`,columns:R,keyOf:a,empty:l})}),P.jsx(c,{title:`Deliveries`,tools:u,children:P.jsx(n,{part:f(s,`webhookDeliveries`),columns:z,keyOf:a,empty:P.jsx(j,{noun:`deliveries`,period:`webhookDeliveryDays`})})})]})}function V({detail:t,proposal:n,pipelineRun:r}){let i=r??n;return i?P.jsx(e,{kind:r?`pipelineRun`:`proposal`,id:i.id,children:t??void 0}):t?l(t):P.jsx(S,{})}function H({id:e}){let n=f(T(I,{id:e}),`webhookDelivery`,`payload`);return P.jsx(t,{part:n,missing:P.jsx(`p`,{className:`muted`,children:`Only an admin sees what the provider sent.`}),children:e=>P.jsx(m,{value:e})})}export{B as default};