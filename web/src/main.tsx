import { mount } from "./mount";

mount(
  <main>
    <h1>rungraph</h1>
    <a href="/graphiql">Open GraphiQL</a>
  </main>,
);
