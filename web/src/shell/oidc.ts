import type { SignInConfig } from "../session";

type Issuer = NonNullable<SignInConfig["oidc"]>;

/** The redirect URI to register with the issuer. */
export const callbackPath = "/auth/callback";

async function clientOf({ issuer, clientId, audience, scopes }: Issuer) {
  const { OidcClient, WebStorageStateStore } = await import("oidc-client-ts");
  return new OidcClient({
    authority: issuer,
    client_id: clientId,
    redirect_uri: location.origin + callbackPath,
    scope: scopes.join(" "),
    // Some issuers take the audience from this parameter. OAuth has the others ignore it.
    extraQueryParams: { audience },
    stateStore: new WebStorageStateStore({ store: sessionStorage }),
  });
}

/** Leaves for the issuer, with PKCE. */
export async function beginSignIn(issuer: Issuer): Promise<void> {
  const client = await clientOf(issuer);
  const request = await client.createSigninRequest({ state: location.pathname + location.search });
  location.assign(request.url);
}

/** Exchanges the code in the address for a token, and returns to the page where sign-in began. */
export async function finishSignIn(issuer: Issuer): Promise<string> {
  const answer = location.href;
  history.replaceState(null, "", "/");
  const response = await (await clientOf(issuer)).processSigninResponse(answer);
  if (typeof response.userState === "string") history.replaceState(null, "", location.origin + response.userState);
  return response.access_token;
}
