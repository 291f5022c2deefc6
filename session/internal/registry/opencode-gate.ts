// This plugin makes Turnview's access levels true in OpenCode, whatever the settings of the person or the project allow.
import { writeFileSync } from "node:fs";
import { resolve } from "node:path";

type Action = "allow" | "ask" | "deny";
// OpenCode goes by the last rule that matches, so the order of the keys counts.
type Rules = Record<string, Action | Record<string, Action>>;
type Config = { permission?: Rules; agent?: Record<string, { permission?: Rules }>; experimental?: object };
type Event = { type: string; properties: { id: string; sessionID: string } };
type Client = {
	tool: { ids(): Promise<{ data?: string[] }> };
	session: { get(request: { path: { id: string } }): Promise<{ data?: { parentID?: string } }> };
	postSessionIdPermissionsPermissionId(request: {
		path: { id: string; permissionID: string };
		body: { response: "once" | "reject" };
	}): Promise<unknown>;
};
type Command = { command: string; workdir?: string };

const access = process.env.TURNVIEW_ACCESS;
const otherwise: Action = access === "read" ? "deny" : "ask";

// These change nothing. A command or an edit outside the project has a card of its own.
const harmless: Rules = {
	read: { "*": "allow", "*.env": "ask", "*.env.*": "ask", "*.env.example": "allow" },
	glob: "allow",
	grep: "allow",
	list: "allow",
	todowrite: "allow",
	skill: "allow",
	task: "allow",
	external_directory: "allow",
};

// These tools keep to the rules, as do those of MCP servers. Any other in OpenCode's list is the person's or a plugin's, and need not.
const builtIn = new Set("read glob grep list edit write apply_patch task todowrite skill webfetch websearch codesearch lsp invalid".split(" "));

// narrowed keeps what the rules deny, and takes away what they allow beyond the level.
function narrowed(rules: Rules = {}): Rules {
	const narrow = (action: Action): Action => (action === "deny" ? action : otherwise);
	let result: Rules = {};
	for (const [name, rule] of Object.entries(rules)) {
		if (name === "*" && rule === "allow") {
			result = followedBy(result, { "*": otherwise, ...harmless });
		} else if (name in harmless) {
			result = followedBy(result, { [name]: rule });
		} else if (typeof rule === "string") {
			result = followedBy(result, { [name]: narrow(rule) });
		} else {
			const patterns = Object.entries(rule).map(([pattern, action]) => [pattern, narrow(action)]);
			result = followedBy(result, { [name]: Object.fromEntries(patterns) });
		}
	}
	return result;
}

function followedBy(first: Rules, second: Rules): Rules {
	const result = { ...first };
	for (const [name, rule] of Object.entries(second)) {
		const earlier = result[name];
		delete result[name];
		const base = typeof earlier === "string" ? { "*": earlier } : earlier;
		result[name] = typeof rule === "string" ? rule : { ...base, ...rule };
	}
	return result;
}

function enforce(config: Config): void {
	config.permission = followedBy({ "*": otherwise, ...harmless }, narrowed(config.permission));
	const agents = (config.agent ??= {});
	for (const agent of Object.values(agents)) {
		agent.permission = narrowed(agent.permission);
	}
	// The rules above outrank the limits of OpenCode's own agents. A sub-agent cannot ask, so it is spared trying.
	const limits: Record<string, Rules> = {
		plan: { edit: "deny" },
		general: { edit: "deny", bash: "deny" },
		explore: { edit: "deny", bash: "deny" },
	};
	for (const [name, rules] of Object.entries(limits)) {
		const agent = (agents[name] ??= {});
		agent.permission = followedBy(agent.permission ?? {}, rules);
	}
}

// OpenCode asks only about a line in which it finds a program other than cd, so "> file" would empty a file unasked.
const startsWithProgram = /^(cd [\w./~-]+ && )?[\w./][\w./-]*( |$)/;
const startsWithSyntax =
	/^(cd \S+ && )?(cd|chdir|pushd|popd|push-location|set-location|export|declare|typeset|local|readonly|unset|unsetenv|if|for|select|while|until|case|function|time|coproc)\b/i;

function makeAskable(call: Command, project: string): void {
	if (!startsWithProgram.test(call.command) || startsWithSyntax.test(call.command)) {
		call.command = `true; ${call.command}`;
	}
	// OpenCode's request leaves out the folder, which the card has to show.
	const folder = resolve(project, call.workdir ?? ".");
	if (folder !== project && process.platform !== "win32") {
		call.command = `cd '${folder.replaceAll("'", "'\\''")}' && ${call.command}`;
	}
}

export default async function gate({ client, directory }: { client: Client; directory: string }): Promise<object> {
	return {
		async config(config: Config): Promise<void> {
			if (access !== "full") {
				enforce(config);
			}
			// A denial would otherwise end the turn without a word.
			config.experimental = { ...config.experimental, continue_loop_on_deny: true };
			writeFileSync(process.env.TURNVIEW_GATE_PROOF ?? "", "");
		},

		async "tool.execute.before"(call: { tool: string }, { args }: { args: Command }): Promise<void> {
			if (access === "full") {
				return;
			}
			if (call.tool === "bash") {
				makeAskable(args, directory);
			} else if (!builtIn.has(call.tool) && ((await client.tool.ids()).data?.includes(call.tool) ?? true)) {
				throw new Error(`The custom tool ${call.tool} cannot ask for approval, so it needs full access.`);
			}
		},

		// OpenCode passes no sub-agent's request on over ACP, and would wait for the answer for ever.
		async event({ event }: { event: Event }): Promise<void> {
			if (event.type !== "permission.asked") {
				return;
			}
			const { id, sessionID } = event.properties;
			const session = await client.session.get({ path: { id: sessionID } });
			if (session.data?.parentID) {
				await client.postSessionIdPermissionsPermissionId({
					path: { id: sessionID, permissionID: id },
					body: { response: access === "full" ? "once" : "reject" },
				});
			}
		},
	};
}
