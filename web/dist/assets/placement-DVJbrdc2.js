import{Dn as e,Fn as t,Gt as n,In as r,Ln as i,Nn as a,Qn as o,Qt as s,Ut as c,Vn as l,Xt as u,Zt as d,_n as f,en as p,er as m,ft as h,it as g,nn as _,qt as v,vn as y}from"./dashboard-CzE5c1u2.js";import{a as b}from"./preload-helper-BIIfyhQC.js";var x=b(),S=m(`
  fragment PlacementRow on Placement {
    id deploymentId outcome chosenPoolId decidedAt
    requirements { model vramGb }
    run { id }
  }
`),C=m(`fragment PlacementPage on PlacementConnection { nodes { ...PlacementRow } pageInfo { ...More } }`,[S,o]),w=m(`
  fragment Candidate on PlacementCandidate {
    poolId chosen warm pricePerHourUsd expectedWaitSeconds score evicts rejections { message }
  }
`),T=m(`fragment PlacementDetail on Placement {
    ...PlacementRow
    requirementsJson
    requirements { model vramGb regions gpuTypes minSecurityBoundary maxPricePerHourUsd }
    candidates { ...Candidate }
  }`,[S,w]),E=[{header:`Model`,cell:({id:e,requirements:t,deploymentId:n})=>x.jsx(_,{below:n,children:x.jsx(v,{kind:`placement`,id:e,children:t?.model})})},{header:`Outcome`,cell:({outcome:e})=>x.jsx(f,{of:e})},{header:`Pool`,cell:({chosenPoolId:e})=>x.jsx(v,{kind:`computePool`,id:e})},{header:`Run`,cell:({id:e,run:t})=>x.jsx(v,{kind:`run`,id:t?.id,focus:e})},{header:`Decided`,kind:`figure`,cell:({decidedAt:e})=>x.jsx(c,{at:e})}];function D({placement:e}){let r=e.requirements;return x.jsx(d,{of:{Model:r&&`${r.model}, ${r.vramGb} GB`,Regions:r&&(r.regions.join(`, `)||`Any`),"GPU types":r&&(r.gpuTypes.join(`, `)||`Any`),Boundary:r?.minSecurityBoundary&&`${l(r.minSecurityBoundary)} or stronger`,"Highest price":r?.maxPricePerHourUsd&&t(r.maxPricePerHourUsd),Requirements:!r&&x.jsx(s,{value:e.requirementsJson}),Deployment:e.deploymentId,Decided:x.jsx(n,{at:e.decidedAt}),Id:x.jsx(u,{text:e.id})}})}var O=[{header:`Pool`,cell:({poolId:e})=>x.jsx(v,{kind:`computePool`,id:e})},{header:`Verdict`,cell:e=>x.jsx(A,{...e})},{header:`Why`,kind:`prose`,cell:e=>x.jsx(j,{...e})},{header:`Wait`,kind:`figure`,cell:({expectedWaitSeconds:t})=>t===null?x.jsx(p,{}):e(Number(t)*r)},{header:`Price`,kind:`figure`,cell:({pricePerHourUsd:e})=>t(e)},{header:`Score`,kind:`figure`,cell:({score:e})=>e===null?x.jsx(p,{}):a(e)}];function k({of:e}){return e.length===0?x.jsx(h,{title:`There was no pool to consider`}):x.jsx(g,{rows:e,columns:O,keyOf:({poolId:e})=>e})}function A({chosen:e,rejections:t}){return e?x.jsx(y,{tone:`good`,children:`Chosen`}):t.length>0?x.jsx(y,{tone:`quiet`,children:`Ruled out`}):x.jsx(y,{tone:`idle`,children:`Eligible`})}function j({rejections:e,warm:t,evicts:n}){return e.length>0?e.map(({message:e})=>x.jsx(`p`,{children:i(e)},e)):t?`Has the model loaded`:n.length>0?`Cold start, evicting ${n.join(`, `)}`:`Cold start`}export{C as a,D as i,k as n,E as o,T as r,w as t};