import { assessRequest } from '../effects/api.js';
import { assessVerbs } from '../effects/destruction.js';
import { HTTP_CLIENTS } from '../effects/http.js';
import { assessBatch, assessCopy, assessRemoteWrite, COPIERS } from '../effects/transfers.js';
import type { Category } from './rule.js';

/** Rules that know no vendor. Their examples by vendor are in test/activities/guard/destructive.test.ts. */
export const destructive: Category = {
  name: 'System and data',
  isFallback: true,
  rules: [
    {
      reason: 'Delete or overwrite something through an API',
      commands: [HTTP_CLIENTS],
      assess: assessRequest,
      pauses: [
        'curl -X DELETE https://search.example.com/orders',
        'http DELETE api.example.com/users/1',
        'curl -X DELETE http://127.0.0.1:9200/orders',
        `curl https://api.example.com/graphql -d '{"query":"mutation { diskDelete(id: 1) }"}'`,
      ],
      passes: ['http DELETE :3000/users/1', 'curl https://example.com/docs/delete'],
    },
    {
      reason: 'Copy over files on another host',
      commands: COPIERS,
      assess: assessCopy,
      pauses: [
        'scp notes.txt web:/etc/motd',
        'rsync -az dist/ web:/srv/www',
        'aws s3 cp a.html s3://site --acl private',
      ],
      passes: ['scp web:/etc/motd .', 'scp notes.txt web:/tmp/', 'rsync -a --ignore-existing dist/ web:/srv/www'],
    },
    {
      reason: 'Overwrite or move files on another host',
      commands: ['cat|echo|printf|tee|cp|mv|truncate'],
      assess: assessRemoteWrite,
      pauses: ["ssh web 'cat > /etc/motd' < notes.txt", 'ssh web mv /srv/app /srv/old'],
      passes: ['ssh web cat /etc/motd', 'ssh web cp /etc/motd /tmp/motd'],
    },
    {
      reason: 'Overwrite or delete files on another host',
      commands: ['sftp'],
      assess: assessBatch,
      pauses: ["sftp web <<< 'put notes.txt /etc/motd'"],
      passes: ["sftp web <<< 'get /etc/motd'"],
    },
    {
      reason: 'Run a destructive command',
      commands: ['*'],
      assess: assessVerbs,
      pauses: ['acme volume delete v1', 'acme-purge-queue mail', 'acme db:rollback', 'acme sync --force-reset'],
      passes: ['acme volume list', 'acme cache clear', 'acme create delete-worker', 'grep -r delete src'],
    },
  ],
};
