import{$n as e,An as t,Dn as n,E as r,Jn as i,Mt as a,Nt as o,O as s,Qt as c,Sn as l,ar as u,bn as d,cn as f,cr as p,er as m,fn as h,gn as g,in as _,ir as v,it as y,jt as b,mn as x,nn as S,or as C,rt as w,un as T,wn as E}from"./dashboard-ACEpno6u.js";import{i as D,n as O,r as k,t as A}from"./filters-DEXCNbQ1.js";import{n as j}from"./retention-D12g_NkV.js";import{r as M}from"./section-PraeNJRY.js";import{a as N}from"./preload-helper-BIIfyhQC.js";var P=N(),F=p(`query Webhooks($endpoints: String, $filter: WebhookDeliveryFilter, $after: String) {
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
  }`,[u,C]),I=p(`
  query WebhookPayload($id: ID!) { webhookDelivery(id: $id) { payload } }
`),L=[`APPLIED`,`WAITING`,`IGNORED`,`REJECTED`],R=[{header:`Endpoint`,cell:({name:t,system:n})=>P.jsx(x,{below:t&&e(n),children:t??e(n)})},{header:`Project`,cell:({project:e})=>P.jsx(c,{kind:`project`,id:e?.id})},{header:`Address`,kind:`prose`,cell:({path:e})=>P.jsx(f,{text:location.origin+e,shown:e})},{header:`Wrong secret`,kind:`figure`,cell:({refusedRequests:e,lastRefusedAt:t})=>e>0?P.jsx(x,{below:P.jsx(_,{at:t}),children:e}):P.jsx(h,{})},{header:`Last delivery`,kind:`figure`,cell:({deliveries:e})=>P.jsx(_,{at:e?.nodes[0]?.receivedAt})},{header:`Actions`,kind:`actions`,cell:({id:e,name:t,path:n,agentLogins:r,availableActions:i})=>P.jsx(y,{available:i,commands:a(e,r),subject:t??n})}],z=[{header:`Event`,cell:({event:e,action:t,endpoint:n})=>P.jsx(x,{below:n?.name??n?.project?.id,children:P.jsx(`code`,{children:t?`${e}.${t}`:e})})},{header:`Outcome`,cell:({outcome:e,timesReceived:t})=>P.jsx(x,{below:e===`WAITING`?`Until a proposal has its branch`:t>1&&`Sent ${t} times`,children:P.jsx(g,{of:e})})},{header:`About`,kind:`prose`,cell:e=>P.jsx(V,{...e})},{header:`Received`,kind:`figure`,cell:({receivedAt:e})=>P.jsx(_,{at:e})},{header:`Actions`,kind:`actions`,cell:({id:e,event:t,availableActions:n})=>P.jsx(y,{available:n,commands:[o(e)],subject:t,review:P.jsx(H,{id:e})})}];function B(){let{params:e,during:i}=t(),a={outcomes:n(e.outcome,L),externalId:e.delivery,during:i},o=m(F,{filter:a,endpoints:e.endpoints,after:e.after}),c=P.jsx(d,{icon:`change`,title:`No webhook endpoints`,children:`Add one, and GitHub or Azure DevOps can report pull requests and pipelines.`}),l=P.jsxs(k,{children:[P.jsx(A,{name:`outcome`,label:`Outcome`,of:L}),P.jsx(O,{}),P.jsx(D,{name:`delivery`,label:`Provider's id`})]});return P.jsxs(S,{...M,actions:P.jsx(w,{needs:`ADMIN`,command:b}),asked:[o],children:[P.jsx(E,{title:`Endpoints`,children:P.jsx(r,{part:v(o,`webhookEndpoints`),cursor:`endpoints`,columns:R,keyOf:s,empty:c})}),P.jsx(E,{title:`Deliveries`,tools:l,children:P.jsx(r,{part:v(o,`webhookDeliveries`),columns:z,keyOf:s,empty:P.jsx(j,{noun:`deliveries`,period:`webhookDeliveryDays`})})})]})}function V({detail:e,proposal:t,pipelineRun:n}){let r=n??t;return r?P.jsx(c,{kind:n?`pipelineRun`:`proposal`,id:r.id,children:e??void 0}):e?i(e):P.jsx(h,{})}function H({id:e}){let t=v(m(I,{id:e}),`webhookDelivery`,`payload`);return P.jsx(l,{part:t,missing:P.jsx(`p`,{className:`muted`,children:`Only an admin sees what the provider sent.`}),children:e=>P.jsx(T,{value:e})})}export{B as default};