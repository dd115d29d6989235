import { homedir, userInfo } from 'node:os';
import { join } from 'node:path';
import type { Environment } from '../../activities/util/environment.js';
import { attempt, demand, type ServiceManager, serviceCommand, serviceName } from './service-manager.js';

export function systemd(home: string, env: Environment): ServiceManager {
  const unit = `${serviceName(home)}.service`;
  return {
    file: join(env.XDG_CONFIG_HOME || join(env.HOME || homedir(), '.config'), 'systemd', 'user', unit),
    definition: () => definition(home),
    enable() {
      demand('systemctl', ['--user', 'daemon-reload'], env);
      demand('systemctl', ['--user', 'enable', '--now', unit], env);
      return [whenItStarts(env)];
    },
    disable: () => demand('systemctl', ['--user', 'disable', unit], env),
  };
}

/** `mixed` lets the supervisor stop the worker before the server. */
function definition(home: string): string {
  return `[Unit]
Description=The Temporal server and worker of goal

[Service]
Environment=${quote(`GOAL_HOME=${home}`)}
ExecStart=${serviceCommand.map((word) => quote(word).replaceAll('$', '$$$$')).join(' ')}
Restart=on-failure
RestartSec=1
KillMode=mixed
OOMPolicy=continue

[Install]
WantedBy=default.target
`;
}

/** systemd reads the escapes of a JSON string, and gives `%` a meaning of its own. */
function quote(text: string): string {
  return JSON.stringify(text).replaceAll('%', '%%');
}

function whenItStarts(env: Environment): string {
  const { username } = userInfo();
  const { output } = attempt('loginctl', ['show-user', username, '--property=Linger'], env);
  if (output === 'Linger=yes') return 'The background processes start at boot, and keep running when you log out.';
  return `The background processes start when you log in. To have them start at boot and outlast a logout: loginctl enable-linger ${username}`;
}
