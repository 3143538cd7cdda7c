import type { SubmitEvent } from "react";
import { graphql } from "../api/graphql";
import { part } from "../api/part";
import { useRead } from "../api/read";
import { membersIn, stringifyParams, useAddress } from "../ui/address";
import { Entries, Field, FieldRow, listIn, Select } from "../ui/form";
import { Page } from "../ui/page";
import { Empty, Loaded, Panel } from "../ui/panel";
import { State } from "../ui/state";
import { Candidate, Candidates } from "./placement";
import { boundaries } from "./pool";
import { section } from "./section";

const Query = graphql(
  `query WhatIf($input: PlacementInput!) { placementPreview(input: $input) { outcome candidates { ...Candidate } } }`,
  [Candidate],
);

const fields = ["model", "vram", "regions", "gpus", "boundary", "price"];

export default function WhatIfPage() {
  const { params, set } = useAddress();
  const { model = "", vram = "", regions = "", gpus = "", boundary, price } = params;
  const asked = model !== "" && /^\d+$/.test(vram);
  const input = {
    deploymentId: "what-if",
    model,
    vramGb: Number(vram) || 0,
    regions: listIn(regions),
    gpuTypes: gpus.split(",").flatMap((gpu) => gpu.trim() || []),
    minSecurityBoundary: membersIn(boundary, boundaries)[0],
    maxPricePerHourUsd: price,
  };
  const answer = useRead(Query, { input }, { pause: !asked });
  const preview = part(answer, "placementPreview");

  function submit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    const form = new Entries(new FormData(event.currentTarget));
    set(Object.fromEntries(fields.map((name) => [name, form.text(name)])));
    answer.refresh();
  }

  return (
    <Page {...section} asked={[answer]}>
      <form key={stringifyParams(params)} className="panel padded column" onSubmit={submit}>
        <FieldRow>
          <Field name="model" label="Model" defaultValue={model} required />
          <Field name="vram" label="VRAM, GB" type="number" min={1} defaultValue={vram} required />
          <Field name="regions" label="Regions" placeholder="Any" defaultValue={regions} />
          <Field name="gpus" label="GPU types" placeholder="Any" defaultValue={gpus} />
          <Select name="boundary" label="Weakest boundary" of={boundaries} blank="Any" defaultValue={boundary} />
          <Field
            name="price"
            label="Most dollars an hour"
            type="number"
            min={0}
            step={0.0001}
            placeholder="Any"
            defaultValue={price}
          />
        </FieldRow>
        <div className="wrap">
          <button type="submit" className="primary">
            Preview placement
          </button>
          <span className="muted">Nothing is stored or loaded. Separate several regions or GPU types with commas.</span>
        </div>
      </form>
      <Panel title="Where it would go" note={asked && preview.value && <State of={preview.value.outcome} />}>
        {asked ? (
          <Loaded part={preview}>{({ candidates }) => <Candidates of={candidates} />}</Loaded>
        ) : (
          <Empty icon="compute" title="Describe a model">
            You will see how each pool scores for it now, or what rules the pool out.
          </Empty>
        )}
      </Panel>
    </Page>
  );
}
