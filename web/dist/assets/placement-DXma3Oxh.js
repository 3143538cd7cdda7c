import{Dn as e,Ft as t,Ht as n,Jt as r,Kn as i,Kt as a,Lt as o,Nn as s,On as c,Tn as l,Ut as u,Wn as d,Wt as f,kn as p,ln as m,lt as h,tt as g,un as _,yn as v,zt as y}from"./dashboard-DkS8NQJ4.js";import{a as b}from"./preload-helper-BIIfyhQC.js";var x=b(),S=i(`
  fragment PlacementRow on Placement {
    id deploymentId outcome chosenPoolId decidedAt
    requirements { model vramGb }
    run { id }
  }
`),C=i(`fragment PlacementPage on PlacementConnection { nodes { ...PlacementRow } pageInfo { ...More } }`,[S,d]),w=i(`
  fragment Candidate on PlacementCandidate {
    poolId chosen warm pricePerHourUsd expectedWaitSeconds score evicts rejections { message }
  }
`),T=i(`fragment PlacementDetail on Placement {
    ...PlacementRow
    requirementsJson
    requirements { model vramGb regions gpuTypes minSecurityBoundary maxPricePerHourUsd }
    candidates { ...Candidate }
  }`,[S,w]),E=[{header:`Model`,cell:({id:e,requirements:t,deploymentId:n})=>x.jsx(r,{below:n,children:x.jsx(y,{kind:`placement`,id:e,children:t?.model})})},{header:`Outcome`,cell:({outcome:e})=>x.jsx(m,{of:e})},{header:`Pool`,cell:({chosenPoolId:e})=>x.jsx(y,{kind:`computePool`,id:e})},{header:`Run`,cell:({id:e,run:t})=>x.jsx(y,{kind:`run`,id:t?.id,focus:e})},{header:`Decided`,kind:`figure`,cell:({decidedAt:e})=>x.jsx(t,{at:e})}];function D({placement:t}){let r=t.requirements;return x.jsx(u,{of:{Model:r&&`${r.model}, ${r.vramGb} GB`,Regions:r&&(r.regions.join(`, `)||`Any`),"GPU types":r&&(r.gpuTypes.join(`, `)||`Any`),Boundary:r?.minSecurityBoundary&&`${s(r.minSecurityBoundary)} or stronger`,"Highest price":r?.maxPricePerHourUsd&&e(r.maxPricePerHourUsd),Requirements:!r&&x.jsx(f,{value:t.requirementsJson}),Deployment:t.deploymentId,Decided:x.jsx(o,{at:t.decidedAt}),Id:x.jsx(n,{text:t.id})}})}var O=[{header:`Pool`,cell:({poolId:e})=>x.jsx(y,{kind:`computePool`,id:e})},{header:`Verdict`,cell:e=>x.jsx(A,{...e})},{header:`Why`,kind:`prose`,cell:e=>x.jsx(j,{...e})},{header:`Wait`,kind:`figure`,cell:({expectedWaitSeconds:e})=>e===null?x.jsx(a,{}):v(Number(e)*c)},{header:`Price`,kind:`figure`,cell:({pricePerHourUsd:t})=>e(t)},{header:`Score`,kind:`figure`,cell:({score:e})=>e===null?x.jsx(a,{}):l(e)}];function k({of:e}){return e.length===0?x.jsx(h,{title:`There was no pool to consider`}):x.jsx(g,{rows:e,columns:O,keyOf:({poolId:e})=>e})}function A({chosen:e,rejections:t}){return e?x.jsx(_,{tone:`good`,children:`Chosen`}):t.length>0?x.jsx(_,{tone:`quiet`,children:`Ruled out`}):x.jsx(_,{tone:`idle`,children:`Eligible`})}function j({rejections:e,warm:t,evicts:n}){return e.length>0?e.map(({message:e})=>x.jsx(`p`,{children:p(e)},e)):t?`Has the model loaded`:n.length>0?`Cold start, evicting ${n.join(`, `)}`:`Cold start`}export{C as a,D as i,k as n,E as o,T as r,w as t};