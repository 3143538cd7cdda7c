import{A as e,I as t,Xn as n,cr as r,zn as i}from"./dashboard-ACEpno6u.js";var a=r(`query FindGuid($id: ID!) {
    run(id: $id) {
      state
      leases(first: 1) { nodes { id } }
      placements(first: 1) { nodes { id } }
      invocations(first: 1) { nodes { id } }
      proposals(first: 1) { nodes { id } }
      rollouts(first: 1) { nodes { id } }
    }
    attempt(id: $id) {
      leases(first: 1) { nodes { run { id } } }
      invocations(first: 1) { nodes { run { id } } }
      proposals(first: 1) { nodes { run { id } } }
    }
    lease(id: $id) { id holderId run { id } }
    placement(id: $id) { id deploymentId run { id } }
    invocation(id: $id) { id toolId run { id } }
    sandboxLease(id: $id) { invocation { id toolId run { id } } }
    proposal(id: $id) { ...ProposalChip run { id } }
    pipelineRun(id: $id) { id definitionRef proposal { run { id } } }
    rollout(id: $id) { id productId sourceRun { id } }
    shipping: rollouts(filter: { targetReleaseId: $id }, first: 10) { nodes { id productId sourceRun { id } } }
  }`,[e]),o=r(`query FindDigits($text: String!) {
    runs(filter: { idMatch: $text }, first: 10) { nodes { id title } }
    leases(filter: { idMatch: $text }, first: 10) { nodes { id holderId run { id } } }
    placements(filter: { idMatch: $text }, first: 10) { nodes { id deploymentId run { id } } }
    invocations(filter: { idMatch: $text }, first: 10) { nodes { id toolId run { id } } }
    proposals(filter: { idMatch: $text }, first: 10) { nodes { ...ProposalChip run { id } } }
    pipelinesByDigits: pipelineRuns(filter: { idMatch: $text }, first: 10) { nodes { id definitionRef proposal { run { id } } } }
    rollouts(filter: { idMatch: $text }, first: 10) { nodes { id productId sourceRun { id } } }
  }`,[e]),s=r(`
  query FindBuild($text: String!) {
    builds: pipelineRuns(filter: { url: $text }, first: 10) { nodes { id definitionRef proposal { run { id } } } }
  }
`),c=r(`query FindChange($text: String!, $commit: Boolean!) {
    byCommit: proposals(filter: { commit: $text }, first: 10) @include(if: $commit) { nodes { ...ProposalChip run { id } } }
    byPullRequest: proposals(filter: { pullRequest: $text }, first: 10) @skip(if: $commit) { nodes { ...ProposalChip run { id } } }
    pipelineRuns(filter: { commit: $text }, first: 10) @include(if: $commit) { nodes { id definitionRef proposal { run { id } } } }
  }`,[e]),l=r(`query FindName($id: ID!, $text: String!, $tool: String!, $version: String!) {
    workerPool(id: $id) { id }
    computePool(id: $id) { id }
    project(id: $id) {
      quota { id }
      leases(first: 1) { nodes { id } }
      invocations(first: 1) { nodes { id } }
      proposals(first: 1) { nodes { id } }
      pipelineRuns(first: 1) { nodes { id } }
    }
    assetRelease(id: $id) {
      tools(first: 1) { nodes { toolId } }
      authoredProposals(first: 1) { nodes { id } }
      rollouts(first: 1) { nodes { id } }
    }
    tool(toolId: $tool, version: $version) { toolId version }
    tools(filter: { toolId: $text }, first: 20) { nodes { toolId version } }
    held: leases(filter: { holderId: $text }, first: 5) { nodes { id holderId run { id } } }
    ofProduct: rollouts(filter: { productId: $text }, first: 1) { nodes { id } }
    onBranch: proposals(filter: { branch: $text }, first: 10) { nodes { ...ProposalChip run { id } } }
  }`,[e]);function u(e){let t=e.trim().replace(/^["'`{<]+|["'`}>,.;)]+$/g,``),n=i(t)?t.toLowerCase():t,r=/^(https?:\/\/|[\w.-]+\.[a-z]+\/[^/]+\/[^/]+\/.)/i.test(n),a=n.lastIndexOf(`@`);return{text:n,tool:a>0?n.slice(0,a):n,version:n.slice(a+1),guid:i(n),digits:/^[0-9a-f][0-9a-f-]{7,34}$/i.test(n),build:r&&/\/actions\/runs\/\d|[?&]buildId=\d/.test(n),commit:/^[0-9a-f]{4,64}$/i.test(n)||r&&/\/commits?\/[0-9a-f]{4,64}/i.test(n),pullRequest:/[#!]\d+$/.test(n)||r&&/\/pull(request)?s?\/\d+/i.test(n),name:!r}}function d(e,r){let i=[],a=(e,t,n)=>i.push({noun:e,name:t,target:n}),o=(e,t,n,r,i)=>a(e,t,i?{kind:`run`,id:i.id,focus:r}:{kind:n,id:r});for(let{id:t,title:r}of e.runs?.nodes??[])a(`Run`,r??n(t),{kind:`run`,id:t});(e.run?.state||p(e.run))&&a(`Run`,n(r),{kind:`run`,id:r});let{leases:s,invocations:c,proposals:l}=e.attempt??{},u=[s,c,l].map(e=>e?.nodes[0]?.run).find(Boolean);u&&a(`Attempt`,n(r),{kind:`run`,id:u.id,focus:r});for(let{id:t,holderId:n,run:r}of f(e.lease,e.held,e.leases))o(`Lease`,n,`lease`,t,r);for(let{id:t,deploymentId:n,run:r}of f(e.placement,e.placements))o(`Placement`,n,`placement`,t,r);for(let{id:t,toolId:n,run:r}of f(e.invocation??e.sandboxLease?.invocation,e.invocations))o(`Call`,n,`call`,t,r);for(let{id:t,productId:n,sourceRun:r}of f(e.rollout,e.shipping,e.rollouts))o(`Rollout`,n,`rollout`,t,r);let d=f(e.proposal,e.byCommit,e.byPullRequest,e.proposals,e.onBranch);for(let e of d)o(`Proposal`,t(e),`proposal`,e.id,e.run);for(let{id:t,definitionRef:n,proposal:r}of f(e.pipelineRun,e.builds,e.pipelinesByDigits,d.length>0?null:e.pipelineRuns))o(`Pipeline run`,n,`pipelineRun`,t,r?.run);e.workerPool&&a(`Worker pool`,r,{kind:`workerPool`,id:e.workerPool.id}),e.computePool&&a(`GPU pool`,r,{kind:`computePool`,id:e.computePool.id}),(e.project?.quota||p(e.project))&&a(`Project`,r,{kind:`project`,id:r}),p(e.assetRelease)&&a(`Release`,r,{kind:`release`,id:r});for(let{toolId:t,version:n}of f(e.tool,e.tools))a(`Tool`,`${t} ${n}`,{kind:`tool`,id:t,version:n});for(let{id:t}of e.ofProduct?.nodes??[])a(`Product's latest rollout`,r,{kind:`rollout`,id:t});return[...new Map(i.map(e=>[JSON.stringify(e.target),e])).values()]}function f(e,...t){return[...e?[e]:[],...t.flatMap(e=>e?.nodes??[])]}function p(e){return Object.values(e??{}).some(e=>e?.nodes?.length>0)}export{l as a,d as c,a as i,c as n,p as o,o as r,u as s,s as t};