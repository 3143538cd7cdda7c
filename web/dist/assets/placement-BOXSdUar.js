import{Bt as e,C as t,Cn as n,Gt as r,It as i,Mt as a,Pt as o,Tn as s,Ut as c,Vn as l,Vt as u,gn as d,kn as f,on as p,ot as m,sn as h,wn as g,xn as _,zn as v,zt as y}from"./dashboard-Bu6-HwOq.js";import{a as b}from"./preload-helper-BIIfyhQC.js";var x=b(),S=l(`
  fragment PlacementRow on Placement {
    id deploymentId outcome chosenPoolId decidedAt
    requirements { model vramGb }
    run { id }
  }
`),C=l(`fragment PlacementPage on PlacementConnection { nodes { ...PlacementRow } pageInfo { ...More } }`,[S,v]),w=l(`
  fragment Candidate on PlacementCandidate {
    poolId chosen warm pricePerHourUsd expectedWaitSeconds score evicts rejections { message }
  }
`),T=l(`fragment PlacementDetail on Placement {
    ...PlacementRow
    requirementsJson
    requirements { model vramGb regions gpuTypes minSecurityBoundary maxPricePerHourUsd }
    candidates { ...Candidate }
  }`,[S,w]),E=[{header:`Model`,cell:({id:e,requirements:t,deploymentId:n})=>x.jsx(r,{below:n,children:x.jsx(i,{kind:`placement`,id:e,children:t?.model})})},{header:`Outcome`,cell:({outcome:e})=>x.jsx(p,{of:e})},{header:`Pool`,cell:({chosenPoolId:e})=>x.jsx(i,{kind:`computePool`,id:e})},{header:`Run`,cell:({id:e,run:t})=>x.jsx(i,{kind:`run`,id:t?.id,focus:e})},{header:`Decided`,kind:`figure`,cell:({decidedAt:e})=>x.jsx(a,{at:e})}];function D({placement:t}){let r=t.requirements;return x.jsx(e,{of:{Model:r&&`${r.model}, ${r.vramGb} GB`,Regions:r&&(r.regions.join(`, `)||`Any`),"GPU types":r&&(r.gpuTypes.join(`, `)||`Any`),Boundary:r?.minSecurityBoundary&&`${f(r.minSecurityBoundary)} or stronger`,"Highest price":r?.maxPricePerHourUsd&&n(r.maxPricePerHourUsd),Requirements:!r&&x.jsx(u,{value:t.requirementsJson}),Deployment:t.deploymentId,Decided:x.jsx(o,{at:t.decidedAt}),Id:x.jsx(y,{text:t.id})}})}var O=[{header:`Pool`,cell:({poolId:e})=>x.jsx(i,{kind:`computePool`,id:e})},{header:`Verdict`,cell:e=>x.jsx(A,{...e})},{header:`Why`,kind:`prose`,cell:e=>x.jsx(j,{...e})},{header:`Wait`,kind:`figure`,cell:({expectedWaitSeconds:e})=>e===null?x.jsx(c,{}):d(Number(e)*g)},{header:`Price`,kind:`figure`,cell:({pricePerHourUsd:e})=>n(e)},{header:`Score`,kind:`figure`,cell:({score:e})=>e===null?x.jsx(c,{}):_(e)}];function k({of:e}){return e.length===0?x.jsx(m,{title:`There was no pool to consider`}):x.jsx(t,{rows:e,columns:O,keyOf:({poolId:e})=>e})}function A({chosen:e,rejections:t}){return e?x.jsx(h,{tone:`good`,children:`Chosen`}):t.length>0?x.jsx(h,{tone:`quiet`,children:`Ruled out`}):x.jsx(h,{tone:`idle`,children:`Eligible`})}function j({rejections:e,warm:t,evicts:n}){return e.length>0?e.map(({message:e})=>x.jsx(`p`,{children:s(e)},e)):t?`Has the model loaded`:n.length>0?`Cold start, evicting ${n.join(`, `)}`:`Cold start`}export{C as a,D as i,k as n,E as o,T as r,w as t};