import{A as e,D as t,In as n,It as r,J as i,Ln as a,M as o,Mt as s,Ot as c,Pn as l,S as u,T as d,Ut as f,Vn as p,Y as m,on as h,zn as g}from"./dashboard-Bu6-HwOq.js";import{i as _,n as v,r as y,t as b}from"./filters-mIZLgARm.js";import{n as x}from"./retention-Dj_InfaT.js";import{a as S}from"./preload-helper-BIIfyhQC.js";var C=S(),w=p(`query Runs($filter: LeaseFilter, $after: String) {
    leases(filter: $filter, first: 50, after: $after) {
      nodes {
        id state holderKind grantedAt requestedAt
        project { id }
        run {
          id
          proposals(first: 1) { nodes { id title branch state } }
          rollouts(first: 2) { nodes { ...RolloutChip } }
        }
      }
      pageInfo { ...More }
    }
  }`,[i,g]);function T(e){let t=new Map;for(let n of e)n.run&&t.get(n.run.id)?.holderKind!==`RUN`&&t.set(n.run.id,n);return[...t.values()]}var E=[{header:`Run`,cell:({run:e})=>C.jsx(r,{kind:`run`,id:e?.id})},{header:`Project`,cell:({project:e})=>C.jsx(r,{kind:`project`,id:e?.id})},{header:`Lease`,cell:({state:e})=>C.jsx(h,{of:e})},{header:`Change`,kind:`prose`,cell:({run:e})=>{let t=e?.proposals?.nodes[0];return t?C.jsxs(`div`,{className:`wrap`,children:[C.jsx(r,{kind:`run`,id:e.id,children:t.title??t.branch}),C.jsx(h,{of:t.state})]}):C.jsx(f,{})}},{header:`Rollout`,cell:({run:e})=>C.jsx(m,{of:e?.rollouts?.nodes})},{header:`Began`,kind:`figure`,cell:({grantedAt:e,requestedAt:t})=>C.jsx(s,{at:e??t})}];function D(){let{params:r,during:i}=e(),s={states:t(r.lease,c),projectId:r.project,during:i},f=l(w,{filter:s,after:r.after}),p=n(a(f,`leases`),e=>({...e,nodes:T(e.nodes)}));return C.jsxs(o,{title:`Runs`,summary:`Each piece of agent work, from its lease to its rollout.`,asked:[f],children:[C.jsxs(y,{children:[C.jsx(b,{name:`lease`,label:`Lease`,of:c}),C.jsx(v,{}),C.jsx(_,{name:`project`,label:`Project`})]}),C.jsx(`div`,{className:`panel`,children:C.jsx(u,{part:p,columns:E,keyOf:d,empty:C.jsx(x,{noun:`runs`,period:`leaseDays`,children:`A run is listed once it asks for a lease, and for as long as its leases are there.`})})})]})}export{D as default};