// Runs the npm package oidc-provider on loopback, and prints its URL. It signs everybody in at once, as a directory
// would that gives each client its own sub, a GUID as tid, and groups. Its access tokens are JWTs for "rungraph-api".
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";

// Its notices would go before the URL.
console.info = console.error;
const { default: Provider } = await import("oidc-provider");

const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const url = `http://127.0.0.1:${server.address().port}`;

const resource = "urn:rungraph";
const provider = new Provider(url, {
  clients: [
    {
      client_id: "rungraph",
      // A native client's loopback address may have any port.
      application_type: "native",
      token_endpoint_auth_method: "none",
      redirect_uris: ["http://127.0.0.1/callback", "http://127.0.0.1/auth/callback"],
      grant_types: ["authorization_code", "refresh_token", "urn:ietf:params:oauth:grant-type:device_code"],
    },
  ],
  jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
  cookies: { keys: ["only for tests"] },
  claims: { openid: ["sub"], profile: ["name"] },
  clientBasedCORS: () => true,
  findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
  issueRefreshToken: () => true,
  extraTokenClaims: () => ({ tid: "5f1c0000-0000-4000-8000-000000000000", upn: "oncall-3", groups: ["sre", "admin"] }),
  features: {
    devInteractions: { enabled: false },
    deviceFlow: { enabled: true },
    resourceIndicators: {
      defaultResource: () => resource,
      useGrantedResource: () => true,
      getResourceServerInfo: () => ({ scope: "", audience: "rungraph-api", accessTokenFormat: "jwt" }),
    },
  },
});

const serve = provider.callback();
server.on("request", async (request, response) => {
  if (!request.url.startsWith("/interaction/")) return serve(request, response);
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId: "pairwise-7", clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  await provider.interactionFinished(request, response, { login: { accountId: "pairwise-7" }, consent: { grantId: await grant.save() } });
});
process.stdout.write(`${JSON.stringify(url)}\n`);
