import { homedir, userInfo } from 'node:os';
import { join } from 'node:path';
import type { Environment } from '../../activities/util/environment.js';
import { logPath } from './paths.js';
import { attempt, demand, type ServiceManager, serviceCommand, serviceName } from './service-manager.js';

export function launchd(home: string, env: Environment): ServiceManager {
  const label = `local.${serviceName(home)}`;
  const file = join(env.HOME || homedir(), 'Library', 'LaunchAgents', `${label}.plist`);
  return {
    file,
    definition: () => definition(home, label),
    enable() {
      const domain = `gui/${userInfo().uid}`;
      // An agent that is loaded already cannot be loaded again.
      attempt('launchctl', ['bootout', `${domain}/${label}`], env);
      demand('launchctl', ['bootstrap', domain, file], env);
      return ['The background processes start when you log in.'];
    },
    // Without its file, the agent is not loaded at the next login. Unloading it now would stop the running goals.
    disable() {},
  };
}

function definition(home: string, label: string): string {
  return `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key>${string(label)}
  <key>ProgramArguments</key><array>${serviceCommand.map(string).join('')}</array>
  <key>EnvironmentVariables</key><dict><key>GOAL_HOME</key>${string(home)}</dict>
  <key>StandardErrorPath</key>${string(logPath(home, 'supervisor'))}
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
</dict>
</plist>
`;
}

function string(text: string): string {
  return `<string>${text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`)}</string>`;
}
