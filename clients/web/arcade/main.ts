/** The arcade. `navigation.ts` and `view.ts` are how screens work, and `session.ts` is the life of a game. */

import { Account, logIn } from "./account.js";
import { home } from "./home.js";
import { begin } from "./navigation.js";
import { showStopped, warnIfUnsaved } from "./session.js";

let account: Account | undefined;

begin(async (view) => {
  if (!account) {
    const loggedIn: Account = new Account(await view.busy("Logging in…", logIn), (game) =>
      showStopped(loggedIn, game),
    );
    warnIfUnsaved(loggedIn);
    account = loggedIn;
  }
  await home(view, account);
});
