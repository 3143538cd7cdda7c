import{A as e,C as t,Dn as n,Fn as r,Gn as i,Ln as a,M as o,Pn as s,Rt as c,Ut as l,Vn as u,Wn as d,dt as f,ft as p,lt as m,ot as h,st as g,vn as _,vt as v}from"./dashboard-Bu6-HwOq.js";import{a as y}from"./preload-helper-BIIfyhQC.js";var b=u(`query FindGuid($id: ID!) {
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
  }`,[p]),x=u(`query FindChange($text: String!, $commit: Boolean!) {
    byCommit: proposals(filter: { commit: $text }, first: 10) @include(if: $commit) { nodes { ...ProposalChip run { id } } }
    byPullRequest: proposals(filter: { pullRequest: $text }, first: 10) @skip(if: $commit) { nodes { ...ProposalChip run { id } } }
    pipelineRuns(filter: { commit: $text }, first: 10) @include(if: $commit) { nodes { id definitionRef proposal { run { id } } } }
  }`,[p]),S=u(`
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
`);function C(e){let t=e.trim().replace(/^["'`{<]+|["'`}>,]+$/g,``),n=_(t)?t.toLowerCase():t,r=/^https?:\/\//i.test(n),i=n.lastIndexOf(`@`);return{text:n,tool:i>0?n.slice(0,i):n,version:n.slice(i+1),guid:_(n),commit:/^[0-9a-f]{4,64}$/i.test(n)||r&&/\/commits?\/[0-9a-f]{4,64}/i.test(n),pullRequest:/[#!]\d+$/.test(n)||r&&/\/pull(request)?s?\/\d+/i.test(n),name:!r}}function w(e,t){let r=[],i=(e,t,n)=>r.push({noun:e,name:t,target:n}),a=(e,t,n,r,a)=>i(e,t,a?{kind:`run`,id:a.id,focus:r}:{kind:n,id:r});E(e.run)&&i(`Run`,n(t),{kind:`run`,id:t});let{leases:o,invocations:s,proposals:c}=e.attempt??{},l=[o,s,c].map(e=>e?.nodes[0]?.run).find(Boolean);l&&i(`Attempt`,n(t),{kind:`run`,id:l.id,focus:t});for(let{id:t,holderId:n,run:r}of T(e.lease,e.held))a(`Lease`,n,`lease`,t,r);for(let{id:t,deploymentId:n,run:r}of T(e.placement))a(`Placement`,n,`placement`,t,r);for(let{id:t,toolId:n,run:r}of T(e.invocation??e.sandboxLease?.invocation))a(`Call`,n,`call`,t,r);for(let{id:t,productId:n,sourceRun:r}of T(e.rollout,e.shipping))a(`Rollout`,n,`rollout`,t,r);let u=T(e.proposal,e.byCommit,e.byPullRequest);for(let e of u)a(`Proposal`,v(e),`proposal`,e.id,e.run);for(let{id:t,definitionRef:n,proposal:r}of T(e.pipelineRun,u.length>0?null:e.pipelineRuns))a(`Pipeline run`,n,`pipelineRun`,t,r?.run);e.workerPool&&i(`Worker pool`,t,{kind:`workerPool`,id:e.workerPool.id}),e.computePool&&i(`GPU pool`,t,{kind:`computePool`,id:e.computePool.id}),(e.project?.quota||E(e.project))&&i(`Project`,t,{kind:`project`,id:t}),E(e.assetRelease)&&i(`Release`,t,{kind:`release`,id:t});for(let{toolId:t,version:n}of T(e.tool,e.tools))i(`Tool`,`${t} ${n}`,{kind:`tool`,id:t,version:n});for(let{id:n}of e.ofProduct?.nodes??[])i(`Product's latest rollout`,t,{kind:`rollout`,id:n});return[...new Map(r.map(e=>[JSON.stringify(e.target),e])).values()]}function T(e,...t){return[...e?[e]:[],...t.flatMap(e=>e?.nodes??[])]}function E(e){return Object.values(e??{}).some(e=>!!e?.nodes?.length)}var D=y(),O=[{header:`Match`,kind:`prose`,cell:({name:e,target:t})=>D.jsx(d,{...c(t),children:e})},{header:`Kind`,cell:({noun:e})=>e},{header:`Run`,cell:({target:e})=>e.kind===`run`?D.jsx(`code`,{children:n(e.id)}):D.jsx(l,{})}];function k(){let{q:t=``}=e().params;return D.jsx(A,{pasted:t},t)}function A({pasted:e}){let{text:n,tool:l,version:u,guid:d,commit:p,pullRequest:_,name:v}=C(e),y=[d,p||_,v&&n!==``],T=s(b,{id:n},{pause:!y[0]}),E=s(x,{text:n,commit:p},{pause:!y[1]}),k=s(S,{id:n,text:n,tool:l,version:u},{pause:!y[2]}),A=[T,E,k].filter((e,t)=>y[t]),j=A.map(e=>a(e)),M=j.some(e=>e.loading),N=w({...T.data,...E.data,...k.data},n),[P]=N;if(P&&N.length===1&&!M)return D.jsx(i,{...c(P.target),replace:!0});let F=r(j.flatMap(({failure:e,gaps:t})=>e??t.filter(({outage:e})=>e))),I=F[0]?D.jsx(f,{failure:F[0]}):D.jsxs(h,{icon:`search`,title:`Nothing in this tenant matches`,children:[`Give a whole id, four or more digits of a commit, or a pull request as its URL or as `,D.jsx(`code`,{children:`owner/name#12`}),`. Names must match exactly. What is older than retention cannot be found.`]});return D.jsx(o,{title:`Search`,summary:D.jsx(`code`,{children:n}),asked:A,children:D.jsxs(`div`,{className:`panel`,children:[N.length>0&&D.jsx(g,{failures:F}),M?D.jsx(m,{}):D.jsx(t,{rows:N,columns:O,keyOf:({target:e})=>JSON.stringify(e),empty:I})]})})}export{k as default};