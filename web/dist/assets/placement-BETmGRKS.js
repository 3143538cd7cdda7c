import{$t as e,D as t,Jn as n,Kn as r,Ln as i,Wn as a,Yn as o,_n as s,an as c,dn as l,er as u,hn as d,ln as f,lr as p,pn as m,sn as h,sr as g,un as _,vn as v,xn as y}from"./dashboard-B15uvjgM.js";import{a as b}from"./preload-helper-BIIfyhQC.js";var x=b(),S=p(`
  fragment PlacementRow on Placement {
    id deploymentId outcome chosenPoolId decidedAt
    requirements { model vramGb }
    run { id }
  }
`),C=p(`fragment PlacementPage on PlacementConnection { nodes { ...PlacementRow } pageInfo { ...More } }`,[S,g]),w=p(`
  fragment Candidate on PlacementCandidate {
    poolId chosen warm pricePerHourUsd expectedWaitSeconds score evicts rejections { message }
  }
`),T=p(`fragment PlacementDetail on Placement {
    ...PlacementRow
    requirementsJson
    history(first: 1) { nodes { actor } }
    requirements { model vramGb regions gpuTypes minSecurityBoundary maxPricePerHourUsd }
    candidates { ...Candidate }
  }`,[S,w]),E=[{header:`Model`,cell:({id:t,requirements:n,deploymentId:r})=>x.jsx(d,{below:r,children:x.jsx(e,{kind:`placement`,id:t,children:n?.model})})},{header:`Outcome`,cell:({outcome:e})=>x.jsx(s,{of:e})},{header:`Pool`,cell:({chosenPoolId:t})=>x.jsx(e,{kind:`computePool`,id:t})},{header:`Run`,cell:({id:t,run:n})=>x.jsx(e,{kind:`run`,id:n?.id,focus:t})},{header:`Decided`,kind:`figure`,cell:({decidedAt:e})=>x.jsx(c,{at:e})}];function D({placement:e}){let t=e.requirements;return x.jsx(_,{of:{Model:t&&`${t.model}, ${t.vramGb} GB`,Regions:t&&(t.regions.join(`, `)||`Any`),"GPU types":t&&(t.gpuTypes.join(`, `)||`Any`),Boundary:t?.minSecurityBoundary&&`${u(t.minSecurityBoundary)} or stronger`,"Highest price":t?.maxPricePerHourUsd&&r(t.maxPricePerHourUsd),Requirements:!t&&x.jsx(l,{value:e.requirementsJson}),"Asked by":e.history?.nodes[0]?.actor,Deployment:e.deploymentId,Decided:x.jsx(h,{at:e.decidedAt}),Id:x.jsx(f,{text:e.id})}})}var O=[{header:`Pool`,cell:({poolId:t})=>x.jsx(e,{kind:`computePool`,id:t})},{header:`Verdict`,cell:e=>x.jsx(A,{...e})},{header:`Why`,kind:`prose`,cell:e=>x.jsx(j,{...e})},{header:`Wait`,kind:`figure`,cell:({expectedWaitSeconds:e})=>e===null?x.jsx(m,{}):i(Number(e)*n)},{header:`Price`,kind:`figure`,cell:({pricePerHourUsd:e})=>r(e)},{header:`Score`,kind:`figure`,cell:({score:e})=>e===null?x.jsx(m,{}):a(e)}];function k({of:e}){return e.length===0?x.jsx(y,{title:`There was no pool to consider`}):x.jsx(t,{rows:e,columns:O,keyOf:({poolId:e})=>e})}function A({chosen:e,rejections:t}){return e?x.jsx(v,{tone:`good`,children:`Chosen`}):t.length>0?x.jsx(v,{tone:`quiet`,children:`Ruled out`}):x.jsx(v,{tone:`idle`,children:`Eligible`})}function j({rejections:e,warm:t,evicts:n,chosen:r}){return e.length>0?e.map(({message:e})=>x.jsx(`p`,{children:o(e)},e)):t?`Has the model loaded`:n.length>0?`Cold start, ${r?`evicting`:`which would have evicted`} ${n.join(`, `)}`:`Cold start`}export{C as a,D as i,k as n,E as o,T as r,w as t};