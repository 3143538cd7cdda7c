import{Bt as e,C as t,Cn as n,Dn as r,Gt as i,It as a,Ln as o,Mt as s,Pt as c,Sn as l,Ut as u,Vt as d,mn as f,on as p,ot as m,sn as h,xn as g,yn as _,zn as v,zt as y}from"./dashboard-WhenK1v6.js";import{a as b}from"./preload-helper-BIIfyhQC.js";var x=b(),S=v(`
  fragment PlacementRow on Placement {
    id deploymentId outcome chosenPoolId decidedAt
    requirements { model vramGb }
    run { id }
  }
`),C=v(`fragment PlacementPage on PlacementConnection { nodes { ...PlacementRow } pageInfo { ...More } }`,[S,o]),w=v(`
  fragment Candidate on PlacementCandidate {
    poolId chosen warm pricePerHourUsd expectedWaitSeconds score evicts rejections { message }
  }
`),T=v(`fragment PlacementDetail on Placement {
    ...PlacementRow
    requirementsJson
    requirements { model vramGb regions gpuTypes minSecurityBoundary maxPricePerHourUsd }
    candidates { ...Candidate }
  }`,[S,w]),E=[{header:`Model`,cell:({id:e,requirements:t,deploymentId:n})=>x.jsx(i,{below:n,children:x.jsx(a,{kind:`placement`,id:e,children:t?.model})})},{header:`Outcome`,cell:({outcome:e})=>x.jsx(p,{of:e})},{header:`Pool`,cell:({chosenPoolId:e})=>x.jsx(a,{kind:`computePool`,id:e})},{header:`Run`,cell:({id:e,run:t})=>x.jsx(a,{kind:`run`,id:t?.id,focus:e})},{header:`Decided`,kind:`figure`,cell:({decidedAt:e})=>x.jsx(s,{at:e})}];function D({placement:t}){let n=t.requirements;return x.jsx(e,{of:{Model:n&&`${n.model}, ${n.vramGb} GB`,Regions:n&&(n.regions.join(`, `)||`Any`),"GPU types":n&&(n.gpuTypes.join(`, `)||`Any`),Boundary:n?.minSecurityBoundary&&`${r(n.minSecurityBoundary)} or stronger`,"Highest price":n?.maxPricePerHourUsd&&g(n.maxPricePerHourUsd),Requirements:!n&&x.jsx(d,{value:t.requirementsJson}),Deployment:t.deploymentId,Decided:x.jsx(c,{at:t.decidedAt}),Id:x.jsx(y,{text:t.id})}})}var O=[{header:`Pool`,cell:({poolId:e})=>x.jsx(a,{kind:`computePool`,id:e})},{header:`Verdict`,cell:e=>x.jsx(A,{...e})},{header:`Why`,kind:`prose`,cell:e=>x.jsx(j,{...e})},{header:`Wait`,kind:`figure`,cell:({expectedWaitSeconds:e})=>e===null?x.jsx(u,{}):f(Number(e)*l)},{header:`Price`,kind:`figure`,cell:({pricePerHourUsd:e})=>g(e)},{header:`Score`,kind:`figure`,cell:({score:e})=>e===null?x.jsx(u,{}):_(e)}];function k({of:e}){return e.length===0?x.jsx(m,{title:`There was no pool to consider`}):x.jsx(t,{rows:e,columns:O,keyOf:({poolId:e})=>e})}function A({chosen:e,rejections:t}){return e?x.jsx(h,{tone:`good`,children:`Chosen`}):t.length>0?x.jsx(h,{tone:`quiet`,children:`Ruled out`}):x.jsx(h,{tone:`idle`,children:`Eligible`})}function j({rejections:e,warm:t,evicts:r}){return e.length>0?e.map(({message:e})=>x.jsx(`p`,{children:n(e)},e)):t?`Has the model loaded`:r.length>0?`Cold start, evicting ${r.join(`, `)}`:`Cold start`}export{C as a,D as i,k as n,E as o,T as r,w as t};