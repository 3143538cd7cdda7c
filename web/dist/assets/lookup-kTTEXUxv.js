import{A as e,Bn as t,I as n,Zn as r,lr as i}from"./dashboard-B15uvjgM.js";var a=i(`query FindGuid($id: ID!) {
    run(id: $id) {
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
  }`,[e]),o=i(`
  query FindRun($text: String!) { runs(filter: { idMatch: $text }, first: 10) { nodes { id title } } }
`),s=i(`query FindDigits($text: String!) {
    leases(filter: { idMatch: $text }, first: 10) { nodes { id holderId run { id } } }
    placements(filter: { idMatch: $text }, first: 10) { nodes { id deploymentId run { id } } }
    invocations(filter: { idMatch: $text }, first: 10) { nodes { id toolId run { id } } }
    proposals(filter: { idMatch: $text }, first: 10) { nodes { ...ProposalChip run { id } } }
    pipelinesByDigits: pipelineRuns(filter: { idMatch: $text }, first: 10) { nodes { id definitionRef proposal { run { id } } } }
    rollouts(filter: { idMatch: $text }, first: 10) { nodes { id productId sourceRun { id } } }
  }`,[e]),c=i(`
  query FindBuild($text: String!) {
    builds: pipelineRuns(filter: { url: $text }, first: 10) { nodes { id definitionRef proposal { run { id } } } }
  }
`),l=i(`query FindChange($text: String!, $commit: Boolean!) {
    byCommit: proposals(filter: { commit: $text }, first: 10) @include(if: $commit) { nodes { ...ProposalChip run { id } } }
    byPullRequest: proposals(filter: { pullRequest: $text }, first: 10) @skip(if: $commit) { nodes { ...ProposalChip run { id } } }
    pipelineRuns(filter: { commit: $text }, first: 10) @include(if: $commit) { nodes { id definitionRef proposal { run { id } } } }
  }`,[e]),u=i(`query FindName($id: ID!, $text: String!, $tool: String!, $version: String!) {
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
  }`,[e]);function d(e){let n=e.trim().replace(/^["'`{<]+|["'`}>,.;)]+$/g,``),r=t(n)?n.toLowerCase():n,i=/^(https?:\/\/|[\w.-]+\.[a-z]+\/[^/]+\/[^/]+\/.)/i.test(r),a=r.lastIndexOf(`@`);return{text:r,tool:a>0?r.slice(0,a):r,version:r.slice(a+1),guid:t(r),digits:/^[0-9a-f][0-9a-f-]{7,34}$/i.test(r),build:i&&/\/actions\/runs\/\d|[?&]buildId=\d/.test(r),commit:/^[0-9a-f]{4,64}$/i.test(r)||i&&/\/commits?\/[0-9a-f]{4,64}/i.test(r),pullRequest:/[#!]\d+$/.test(r)||i&&/\/pull(request)?s?\/\d+/i.test(r),name:!i}}function f(e,t){let i=[],a=(e,t,n)=>i.push({noun:e,name:t,target:n}),o=(e,t,n,r,i)=>a(e,t,i?{kind:`run`,id:i.id,focus:r}:{kind:n,id:r});for(let{id:t,title:n}of e.runs?.nodes??[])a(`Run`,n??r(t),{kind:`run`,id:t});m(e.run)&&a(`Run`,r(t),{kind:`run`,id:t});let{leases:s,invocations:c,proposals:l}=e.attempt??{},u=[s,c,l].map(e=>e?.nodes[0]?.run).find(Boolean);u&&a(`Attempt`,r(t),{kind:`run`,id:u.id,focus:t});for(let{id:t,holderId:n,run:r}of p(e.lease,e.held,e.leases))o(`Lease`,n,`lease`,t,r);for(let{id:t,deploymentId:n,run:r}of p(e.placement,e.placements))o(`Placement`,n,`placement`,t,r);for(let{id:t,toolId:n,run:r}of p(e.invocation??e.sandboxLease?.invocation,e.invocations))o(`Call`,n,`call`,t,r);for(let{id:t,productId:n,sourceRun:r}of p(e.rollout,e.shipping,e.rollouts))o(`Rollout`,n,`rollout`,t,r);let d=p(e.proposal,e.byCommit,e.byPullRequest,e.proposals,e.onBranch);for(let e of d)o(`Proposal`,n(e),`proposal`,e.id,e.run);for(let{id:t,definitionRef:n,proposal:r}of p(e.pipelineRun,e.builds,e.pipelinesByDigits,d.length>0?null:e.pipelineRuns))o(`Pipeline run`,n,`pipelineRun`,t,r?.run);e.workerPool&&a(`Worker pool`,t,{kind:`workerPool`,id:e.workerPool.id}),e.computePool&&a(`GPU pool`,t,{kind:`computePool`,id:e.computePool.id}),(e.project?.quota||m(e.project))&&a(`Project`,t,{kind:`project`,id:t}),m(e.assetRelease)&&a(`Release`,t,{kind:`release`,id:t});for(let{toolId:t,version:n}of p(e.tool,e.tools))a(`Tool`,`${t} ${n}`,{kind:`tool`,id:t,version:n});for(let{id:n}of e.ofProduct?.nodes??[])a(`Product's latest rollout`,t,{kind:`rollout`,id:n});return[...new Map(i.map(e=>[JSON.stringify(e.target),e])).values()]}function p(e,...t){return[...e?[e]:[],...t.flatMap(e=>e?.nodes??[])]}function m(e){return Object.values(e??{}).some(e=>e?.nodes?.length>0)}export{u as a,d as c,a as i,f as l,l as n,o,s as r,m as s,c as t};