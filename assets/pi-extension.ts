import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";

interface SampleResult {
  content: { type: "text"; text: string }[];
  details: Record<string, never>;
}

function setting(name: string, fallback: number): number {
  const value: string | undefined = process.env[name];
  return value ? Number(value) : fallback;
}

export default function turnview(pi: ExtensionAPI): void {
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

  // Pi's own list of tools lets MCP tools through, and an extension can add to it.
  const onlyTools: string[] | undefined = process.env.TURNVIEW_ONLY_TOOLS?.split(",");
  pi.on("tool_call", (call: { toolName: string }): { block: true; reason: string } | undefined =>
    onlyTools && !onlyTools.includes(call.toolName) ? { block: true, reason: "This conversation may only read." } : undefined);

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
