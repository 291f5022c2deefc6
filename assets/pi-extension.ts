import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";

interface SampleResult {
  content: { type: "text"; text: string }[];
  details: Record<string, never>;
}

type Verdict = { block: true; reason: string } | undefined;

const readingTools: string[] = ["read", "grep", "find", "ls"];

function setting(name: string, fallback: number): number {
  const value: string | undefined = process.env[name];
  return value ? Number(value) : fallback;
}

function offerSample(pi: ExtensionAPI): void {
  let readsLeft: number = setting("TURNVIEW_SAMPLE_READS", Infinity);
  pi.registerTool({
    name: "read_sample",
    label: "Sample",
    description: "Returns the sample text file. Takes no arguments.",
    parameters: { type: "object", properties: {} },
    async execute(_id: string, _args: unknown, signal?: AbortSignal): Promise<SampleResult> {
      await sleep(setting("TURNVIEW_SAMPLE_DELAY_MS", 0), undefined, { signal });
      if (readsLeft <= 0) {
        throw new Error("The limit on sample reads is reached.");
      }
      readsLeft -= 1;
      return { content: [{ type: "text", text: await readFile("sample.txt", "utf8") }], details: {} };
    },
  });
}

// This is set when a person is at Pi's own UI, and no Turnview is there to ask.
const ownUI: string | undefined = process.env.TURNVIEW_UI;

// Controls are spelt out, since they could hide a part of what is approved.
function describe(input: unknown): string {
  const spell = (control: string): string => `<U+${control.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}>`;
  return Object.entries(input ?? {})
    .map(([name, value]): string => `${name}: ${typeof value === "string" ? value : JSON.stringify(value, undefined, 2)}`)
    .join("\n")
    .replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, spell);
}

// Turnview decides on every call that is not a plain read. Anything but its "allow" is a denial.
function guard(pi: ExtensionAPI): void {
  pi.on("tool_call", async (call: { toolName: string; input: unknown }, context: ExtensionContext): Promise<Verdict> => {
    if (readingTools.includes(call.toolName)) {
      return undefined;
    }
    try {
      if (ownUI) {
        // Deny comes first, so that an Enter that was meant for the prompt approves nothing.
        const choice: string | undefined = await context.ui.select(`Allow ${call.toolName}?\n${describe(call.input)}`, ["Deny", "Allow once"], { signal: context.signal });
        return choice === "Allow once" ? undefined : { block: true, reason: "Denied by the user." };
      }
      const request: string = JSON.stringify({ tool: call.toolName, input: call.input });
      const answer: string | undefined = await context.ui.input("turnview-gate", request, { signal: context.signal });
      return answer === "allow" ? undefined : { block: true, reason: answer ?? "Denied: the turn was cancelled." };
    } catch (error: unknown) {
      return { block: true, reason: `Denied: approval could not be asked for (${String(error)}).` };
    }
  });
  // With these the model can look around without a command, for which it would have to ask.
  pi.on("session_start", (): void => {
    if (pi.getActiveTools().includes("read")) {
      pi.setActiveTools([...new Set([...pi.getActiveTools(), ...readingTools])]);
    }
  });
}

// Between a cancel and the next prompt, no other extension may set Pi to work.
function offerHush(pi: ExtensionAPI): void {
  let hushed: boolean = false;
  pi.registerCommand("turnview-hush", {
    description: "For Turnview's own use",
    handler: async (word: string): Promise<void> => {
      hushed = word === "on";
    },
  });
  pi.on("input", (input: { source: string }): { action: "handled" | "continue" } => ({
    action: hushed && input.source === "extension" ? "handled" : "continue",
  }));
  // A message that triggers a run passes no input handler.
  pi.on("agent_start", (_event: unknown, context: ExtensionContext): void => {
    if (hushed) {
      context.abort();
    }
  });
}

async function listExtensions(cwd: string, projectTrusted: boolean): Promise<string[]> {
  const { DefaultPackageManager, SettingsManager, getAgentDir } = await import("@earendil-works/pi-coding-agent");
  const agentDir: string = getAgentDir();
  const options = {
    cwd,
    agentDir,
    settingsManager: SettingsManager.create(cwd, agentDir, { projectTrusted }),
    builtinExtensions: ["llama.cpp", "codemode", "tool-search", "mcp"],
  };
  const { extensions } = await new DefaultPackageManager(options).resolve(async (): Promise<"skip"> => "skip");
  return extensions.filter((found): boolean => found.enabled).map((found): string => found.path);
}

export default function turnview(pi: ExtensionAPI): void {
  if (ownUI === "sign-in") {
    pi.on("session_start", (_event: unknown, context: ExtensionContext): void => {
      context.ui.setEditorText("/login");
      context.ui.notify("Press Enter to sign in, and type /quit when that is done.");
    });
    return;
  }
  if (process.env.TURNVIEW_ACCESS === "sample") {
    offerSample(pi);
  } else if (process.env.TURNVIEW_ACCESS !== "full") {
    guard(pi);
  }

  // A conversation has one session, which no command may swap.
  pi.on("session_before_switch", (): { cancel: true } => ({ cancel: true }));
  pi.on("session_before_fork", (): { cancel: true } => ({ cancel: true }));
  if (ownUI) {
    return;
  }
  // The history would not show that the model has lost the later turns.
  pi.on("session_before_tree", (_event: unknown, context: ExtensionContext): { cancel: true } => {
    context.ui.notify("An extension tried to take the conversation back to an earlier point, which Turnview does not allow.");
    return { cancel: true };
  });
  offerHush(pi);

  // Turnview sends no prompt without this proof that the guard is in place.
  pi.on("session_start", async (_event: unknown, context: ExtensionContext): Promise<void> => {
    context.ui.setStatus("turnview-ready", context.cwd);
    const trusted: string | undefined = process.env.TURNVIEW_LIST_EXTENSIONS;
    if (trusted) {
      context.ui.setStatus("turnview-extensions", JSON.stringify(await listExtensions(context.cwd, trusted === "true")));
    }
  });

  // Pi 0.86 ends a run that was aborted in a tool with an error that no model
  // caused. This marker comes just before it, and never before a real one.
  pi.on("turn_start", (_event: unknown, context: ExtensionContext): void => {
    if (context.signal?.aborted) {
      context.ui.setStatus("turnview-aborted", "1");
    }
  });

  // Cache warming makes requests of its own, and only Pi's global settings can turn it off.
  if (process.env.TURNVIEW_NO_EXTRA_REQUESTS) {
    pi.on("cache_warming_decision", (): { action: "stop" } => ({ action: "stop" }));
  }
}
