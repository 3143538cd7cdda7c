import "@xyflow/react/dist/base.css";
import { Controls, type Edge, Handle, type Node, type NodeProps, Position, ReactFlow } from "@xyflow/react";
import { type Branch, layOut } from "./lineage";
import { LineageBox } from "./lineage-view";

type Box = Node<{ branch: Branch; root: boolean }, "box">;

const boxHeight = 44;
const rowPitch = 50;
const columnGap = 64;
const tallestPx = 900;
const nodeTypes = { box: BoxNode };
// A graph that would have to be too small to read is panned instead.
const fit = { padding: "20px", maxZoom: 1, minZoom: 0.7 } as const;

function widthOf({ icon }: Branch): number {
  return icon === "run" || icon === "attempt" ? 128 : 272;
}

export default function LineageGraph({ root }: { root: Branch }) {
  const placed = layOut(root, (branch) => widthOf(branch) + columnGap);
  const nodes = placed.map(({ node, parent, left, row }): Box => {
    // Given, not measured, so that a refresh does not hide the edges while it measures again.
    const size = { width: widthOf(node), height: boxHeight };
    const position = { x: left, y: row * rowPitch };
    return { id: node.key, type: "box", position, data: { branch: node, root: !parent }, ...size, measured: size };
  });
  const edges = placed.flatMap(({ node, parent }): Edge[] =>
    parent
      ? [{ id: node.key, source: parent.key, target: node.key, ariaLabel: `${parent.title} led to ${node.title}` }]
      : [],
  );
  const rows = 1 + Math.max(...placed.map(({ row }) => row));
  return (
    <div className="lineage" style={{ height: Math.min(tallestPx, Math.max(3, rows) * rowPitch + 40) }}>
      <ReactFlow
        key={nodes.length}
        nodes={nodes}
        edges={edges}
        nodeTypes={nodeTypes}
        fitView
        fitViewOptions={fit}
        minZoom={0.2}
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        elementsSelectable={false}
        zoomOnScroll={false}
        preventScrolling={false}
        aria-label="Lineage graph"
      >
        <Controls showInteractive={false} />
      </ReactFlow>
    </div>
  );
}

function BoxNode({ data: { branch, root } }: NodeProps<Box>) {
  return (
    <>
      {!root && <Handle type="target" position={Position.Left} isConnectable={false} />}
      <LineageBox branch={branch} />
      {branch.children.length > 0 && <Handle type="source" position={Position.Right} isConnectable={false} />}
    </>
  );
}
