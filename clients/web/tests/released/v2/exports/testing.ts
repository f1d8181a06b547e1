export type {
  Sandbox,
  SandboxLogin,
  SandboxOptions,
  startSandbox,
} from "umpire-web/testing";
