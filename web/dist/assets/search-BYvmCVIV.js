import{Ct as e,Kn as t,S as n,Xn as r,Yn as i,Yt as a,_t as o,dt as s,en as c,er as l,ft as u,ht as d,ir as f,it as p,kn as m,kt as h,pt as g,qn as _,rr as v,zn as y}from"./dashboard-CzE5c1u2.js";import{a as b}from"./preload-helper-BIIfyhQC.js";var x=l(`query FindGuid($id: ID!) {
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
  }`,[e]),S=l(`
  query FindRun($text: String!) { runs(filter: { idMatch: $text }, first: 10) { nodes { id title } } }
`),C=l(`query FindChange($text: String!, $commit: Boolean!) {
    byCommit: proposals(filter: { commit: $text }, first: 10) @include(if: $commit) { nodes { ...ProposalChip run { id } } }
    byPullRequest: proposals(filter: { pullRequest: $text }, first: 10) @skip(if: $commit) { nodes { ...ProposalChip run { id } } }
    pipelineRuns(filter: { commit: $text }, first: 10) @include(if: $commit) { nodes { id definitionRef proposal { run { id } } } }
  }`,[e]),w=l(`
  query FindName($id: ID!, $text: String!, $tool: String!, $version: String!) {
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
  }
`);function T(e){let t=e.trim().replace(/^["'`{<]+|["'`}>,]+$/g,``),n=m(t)?t.toLowerCase():t,r=/^https?:\/\//i.test(n),i=n.lastIndexOf(`@`);return{text:n,tool:i>0?n.slice(0,i):n,version:n.slice(i+1),guid:m(n),digits:/^[0-9a-f][0-9a-f-]{7,35}$/i.test(n),commit:/^[0-9a-f]{4,64}$/i.test(n)||r&&/\/commits?\/[0-9a-f]{4,64}/i.test(n),pullRequest:/[#!]\d+$/.test(n)||r&&/\/pull(request)?s?\/\d+/i.test(n),name:!r}}function E(e,t){let n=[],r=(e,t,r)=>n.push({noun:e,name:t,target:r}),i=(e,t,n,i,a)=>r(e,t,a?{kind:`run`,id:a.id,focus:i}:{kind:n,id:i});for(let{id:t,title:n}of e.runs?.nodes??[])r(`Run`,n??y(t),{kind:`run`,id:t});O(e.run)&&r(`Run`,y(t),{kind:`run`,id:t});let{leases:a,invocations:o,proposals:s}=e.attempt??{},c=[a,o,s].map(e=>e?.nodes[0]?.run).find(Boolean);c&&r(`Attempt`,y(t),{kind:`run`,id:c.id,focus:t});for(let{id:t,holderId:n,run:r}of D(e.lease,e.held))i(`Lease`,n,`lease`,t,r);for(let{id:t,deploymentId:n,run:r}of D(e.placement))i(`Placement`,n,`placement`,t,r);for(let{id:t,toolId:n,run:r}of D(e.invocation??e.sandboxLease?.invocation))i(`Call`,n,`call`,t,r);for(let{id:t,productId:n,sourceRun:r}of D(e.rollout,e.shipping))i(`Rollout`,n,`rollout`,t,r);let l=D(e.proposal,e.byCommit,e.byPullRequest);for(let e of l)i(`Proposal`,h(e),`proposal`,e.id,e.run);for(let{id:t,definitionRef:n,proposal:r}of D(e.pipelineRun,l.length>0?null:e.pipelineRuns))i(`Pipeline run`,n,`pipelineRun`,t,r?.run);e.workerPool&&r(`Worker pool`,t,{kind:`workerPool`,id:e.workerPool.id}),e.computePool&&r(`GPU pool`,t,{kind:`computePool`,id:e.computePool.id}),(e.project?.quota||O(e.project))&&r(`Project`,t,{kind:`project`,id:t}),O(e.assetRelease)&&r(`Release`,t,{kind:`release`,id:t});for(let{toolId:t,version:n}of D(e.tool,e.tools))r(`Tool`,`${t} ${n}`,{kind:`tool`,id:t,version:n});for(let{id:n}of e.ofProduct?.nodes??[])r(`Product's latest rollout`,t,{kind:`rollout`,id:n});return[...new Map(n.map(e=>[JSON.stringify(e.target),e])).values()]}function D(e,...t){return[...e?[e]:[],...t.flatMap(e=>e?.nodes??[])]}function O(e){return Object.values(e??{}).some(e=>!!e?.nodes?.length)}var k=b(),A=[{header:`Match`,kind:`prose`,cell:({name:e,target:t})=>k.jsx(v,{...a(t),children:e})},{header:`Kind`,cell:({noun:e})=>e},{header:`Run`,cell:({target:e})=>e.kind===`run`?k.jsx(`code`,{children:y(e.id)}):k.jsx(c,{})}];function j(){let{q:e=``}=s().params;return k.jsx(M,{pasted:e},e)}function M({pasted:e}){let{text:s,tool:c,version:l,guid:m,digits:h,commit:v,pullRequest:y,name:b}=T(e),D=[m,v||y,b&&s!==``,h],O=t(x,{id:s},{pause:!D[0]}),j=t(C,{text:s,commit:v},{pause:!D[1]}),M=t(w,{id:s,text:s,tool:c,version:l},{pause:!D[2]}),N=t(S,{text:s},{pause:!h}),P=[O,j,M,N].filter((e,t)=>D[t]),F=P.map(e=>r(e)),I=F.some(e=>e.loading),L=E({...O.data,...j.data,...M.data,...N.data},s),[R]=L;if(R&&L.length===1&&!I)return k.jsx(f,{...a(R.target),replace:!0});let z=_(F.flatMap(({failure:e,gaps:t})=>e??t.filter(({outage:e})=>e)).filter(e=>e!==i)),B=z[0]?k.jsx(o,{failure:z[0]}):k.jsxs(u,{icon:`search`,title:`Nothing in this tenant matches`,children:[`Give a whole id, the eight digits that lists show of a run's, four or more digits of a commit, or a pull request as its URL or as `,k.jsx(`code`,{children:`owner/name#12`}),`. Names must match exactly. What is older than retention cannot be found.`]});return k.jsx(n,{title:`Search`,summary:k.jsx(`code`,{children:s}),asked:P,children:k.jsxs(`div`,{className:`panel`,children:[L.length>0&&k.jsx(g,{failures:z}),I?k.jsx(d,{}):k.jsx(p,{rows:L,columns:A,keyOf:({target:e})=>JSON.stringify(e),empty:B})]})})}export{j as default};