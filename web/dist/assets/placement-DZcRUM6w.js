import{$n as e,D as t,Gn as n,In as r,Jn as i,Qt as a,Un as o,_n as s,bn as c,cn as l,cr as u,fn as d,gn as f,in as p,ln as m,mn as h,on as g,or as _,qn as v,un as y}from"./dashboard-ACEpno6u.js";import{a as b}from"./preload-helper-BIIfyhQC.js";var x=b(),S=u(`
  fragment PlacementRow on Placement {
    id deploymentId outcome chosenPoolId decidedAt
    requirements { model vramGb }
    run { id }
  }
`),C=u(`fragment PlacementPage on PlacementConnection { nodes { ...PlacementRow } pageInfo { ...More } }`,[S,_]),w=u(`
  fragment Candidate on PlacementCandidate {
    poolId chosen warm pricePerHourUsd expectedWaitSeconds score evicts rejections { message }
  }
`),T=u(`fragment PlacementDetail on Placement {
    ...PlacementRow
    requirementsJson
    history(first: 1) { nodes { actor } }
    requirements { model vramGb regions gpuTypes minSecurityBoundary maxPricePerHourUsd }
    candidates { ...Candidate }
  }`,[S,w]),E=[{header:`Model`,cell:({id:e,requirements:t,deploymentId:n})=>x.jsx(h,{below:n,children:x.jsx(a,{kind:`placement`,id:e,children:t?.model})})},{header:`Outcome`,cell:({outcome:e})=>x.jsx(f,{of:e})},{header:`Pool`,cell:({chosenPoolId:e})=>x.jsx(a,{kind:`computePool`,id:e})},{header:`Run`,cell:({id:e,run:t})=>x.jsx(a,{kind:`run`,id:t?.id,focus:e})},{header:`Decided`,kind:`figure`,cell:({decidedAt:e})=>x.jsx(p,{at:e})}];function D({placement:t}){let r=t.requirements;return x.jsx(m,{of:{Model:r&&`${r.model}, ${r.vramGb} GB`,Regions:r&&(r.regions.join(`, `)||`Any`),"GPU types":r&&(r.gpuTypes.join(`, `)||`Any`),Boundary:r?.minSecurityBoundary&&`${e(r.minSecurityBoundary)} or stronger`,"Highest price":r?.maxPricePerHourUsd&&n(r.maxPricePerHourUsd),Requirements:!r&&x.jsx(y,{value:t.requirementsJson}),"Asked by":t.history?.nodes[0]?.actor,Deployment:t.deploymentId,Decided:x.jsx(g,{at:t.decidedAt}),Id:x.jsx(l,{text:t.id})}})}var O=[{header:`Pool`,cell:({poolId:e})=>x.jsx(a,{kind:`computePool`,id:e})},{header:`Verdict`,cell:e=>x.jsx(A,{...e})},{header:`Why`,kind:`prose`,cell:e=>x.jsx(j,{...e})},{header:`Wait`,kind:`figure`,cell:({expectedWaitSeconds:e})=>e===null?x.jsx(d,{}):r(Number(e)*v)},{header:`Price`,kind:`figure`,cell:({pricePerHourUsd:e})=>n(e)},{header:`Score`,kind:`figure`,cell:({score:e})=>e===null?x.jsx(d,{}):o(e)}];function k({of:e}){return e.length===0?x.jsx(c,{title:`There was no pool to consider`}):x.jsx(t,{rows:e,columns:O,keyOf:({poolId:e})=>e})}function A({chosen:e,rejections:t}){return e?x.jsx(s,{tone:`good`,children:`Chosen`}):t.length>0?x.jsx(s,{tone:`quiet`,children:`Ruled out`}):x.jsx(s,{tone:`idle`,children:`Eligible`})}function j({rejections:e,warm:t,evicts:n,chosen:r}){return e.length>0?e.map(({message:e})=>x.jsx(`p`,{children:i(e)},e)):t?`Has the model loaded`:n.length>0?`Cold start, ${r?`evicting`:`which would have evicted`} ${n.join(`, `)}`:`Cold start`}export{C as a,D as i,k as n,E as o,T as r,w as t};