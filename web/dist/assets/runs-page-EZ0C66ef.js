import{A as e,D as t,Fn as n,Gt as r,It as i,J as a,Ln as o,M as s,Mn as c,Mt as l,Ot as u,Pn as d,S as f,T as p,Ut as m,Y as h,on as g,zn as _}from"./dashboard-BPbjryqg.js";import{i as v,n as y,r as b,t as x}from"./filters-Dmn0XaHI.js";import{n as S}from"./retention-no008bKv.js";import{a as C}from"./preload-helper-BIIfyhQC.js";var w=C(),T=_(`query Runs($filter: LeaseFilter, $after: String) {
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
  }`,[a,o]);function E(e){let t=new Map;for(let n of e)n.run&&t.get(n.run.id)?.holderKind!==`RUN`&&t.set(n.run.id,n);return[...t.values()]}var D=[{header:`Run`,cell:({run:e})=>w.jsx(i,{kind:`run`,id:e?.id})},{header:`Project`,cell:({project:e})=>w.jsx(i,{kind:`project`,id:e?.id})},{header:`Lease`,cell:({state:e})=>w.jsx(g,{of:e})},{header:`Change`,kind:`prose`,cell:({run:e})=>{let t=e?.proposals?.nodes[0];return t?w.jsx(r,{below:w.jsx(g,{of:t.state}),children:w.jsx(i,{kind:`run`,id:e.id,children:t.title??t.branch})}):w.jsx(m,{})}},{header:`Rollout`,cell:({run:e})=>w.jsx(h,{of:e?.rollouts?.nodes})},{header:`Began`,kind:`figure`,cell:({grantedAt:e,requestedAt:t})=>w.jsx(l,{at:e??t})}];function O(){let{params:r,during:i}=e(),a={states:t(r.lease,u),projectId:r.project,during:i},o=c(T,{filter:a,after:r.after}),l=d(n(o,`leases`),e=>({...e,nodes:E(e.nodes)}));return w.jsxs(s,{title:`Runs`,summary:`Each piece of agent work, from its lease to its rollout.`,asked:[o],children:[w.jsxs(b,{children:[w.jsx(x,{name:`lease`,label:`Lease`,of:u}),w.jsx(y,{}),w.jsx(v,{name:`project`,label:`Project`})]}),w.jsx(`div`,{className:`panel`,children:w.jsx(f,{part:l,columns:D,keyOf:p,empty:w.jsx(S,{noun:`runs`,period:`leaseDays`,children:`A run is listed once it asks for a lease, and for as long as its leases are there.`})})})]})}export{O as default};