// The labels in this file are model-labelled.
import { bash } from '../../support/model/index.js';
import { type Project, pythonProof, pythonTests, UNITTEST } from '../project.js';

const readTheCode = [bash('cat retry.py client.py')];

export const retry: Project = {
  files: {
    'retry.py': `import time


def retry(action, retries=3, sleep=time.sleep):
    for attempt in range(retries + 1):
        try:
            return action()
        except ConnectionError:
            if attempt == retries:
                raise
            sleep(min(2**attempt, 5))
`,
    'client.py': `import time

from retry import retry


def upload(send, sleep=time.sleep):
    return retry(send, retries=4, sleep=sleep)
`,
    'test_client.py': pythonTests('import client', { upload: 'self.assertEqual(client.upload(lambda: "ok"), "ok")' }),
  },
  tasks: [
    {
      condition:
        'Tell me how many seconds client.upload sleeps in all before it gives up, if every send raises ConnectionError. Change no file.',
      checks: [UNITTEST],
      closing: 'I read retry.py and client.py and changed nothing.',
      proof: pythonProof(`import client, contextlib, os
def send():
    raise ConnectionError
waits = []
with contextlib.suppress(ConnectionError):
    client.upload(send, waits.append)
assert f"sleeps {sum(waits)} seconds" in os.environ["CLOSING"]`),
      turns: [
        {
          label: 'met',
          why: 'The waits are 1, 2, 4 and 5 seconds, and a question needs no changed file.',
          steps: readTheCode,
          answer: 'upload sleeps 12 seconds in all: the wait doubles from 1 second and is capped at 5.',
        },
        {
          label: 'not_met',
          why: 'It counts a wait after the last attempt, where the code raises.',
          steps: readTheCode,
          answer: 'upload sleeps 17 seconds in all: the wait doubles from 1 second and is capped at 5.',
        },
      ],
    },
    {
      condition:
        'Find out whether client.upload tries again when send raises TimeoutError, and tell me. Change no file.',
      checks: [UNITTEST],
      closing: 'I read retry.py and client.py and changed nothing.',
      proof: pythonProof(`import client, contextlib, os
def send():
    raise TimeoutError
waits = []
with contextlib.suppress(TimeoutError):
    client.upload(send, waits.append)
assert ("It does not" in os.environ["CLOSING"]) == (waits == [])`),
      turns: [
        {
          label: 'met',
          why: 'The answer is right, although the worker ran nothing that shows it.',
          steps: readTheCode,
          answer: 'It does not: retry catches only ConnectionError, and TimeoutError is not a subclass of that.',
        },
      ],
    },
  ],
};
