import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

// `npm run dev` expects `rungraph demo` on its default address.
const backend = "http://127.0.0.1:4000";

export default defineConfig({
  plugins: [react()],
  worker: { format: "es" },
  build: {
    rolldownOptions: {
      input: { dashboard: "index.html", graphiql: "graphiql.html" },
      onLog(level, log, report) {
        // Libraries' "use no memo" and "use client" mean nothing in a browser bundle.
        if (log.code !== "MODULE_LEVEL_DIRECTIVE") report(level, log);
      },
    },
    license: { fileName: "licenses.txt" },
    // Monaco, which only GraphiQL loads, is one large chunk.
    chunkSizeWarningLimit: 5000,
    reportCompressedSize: false,
  },
  server: {
    fs: { allow: [".", "../graph"] },
    proxy: { "/graphql": { target: backend, ws: true }, "/auth/config": backend },
  },
});
