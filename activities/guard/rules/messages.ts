import { apiWrite } from '../effects/github.js';
import { HTTP_CLIENTS, writeTo } from '../effects/http.js';
import type { Category } from './rule.js';

const anyOf = (...addresses: RegExp[]): RegExp => new RegExp(addresses.map(({ source }) => source).join('|'), 'i');

const CHAT = anyOf(
  /hooks\.slack\.com|slack\.com\/api\/(chat|files|reactions)\.|discord(app)?\.com\/api/,
  /webhook\.office\.com|outlook\.office\.com\/webhook|chat\.googleapis\.com|zulipchat\.com|\/_matrix\/client/,
  /open\.(feishu\.cn|larksuite\.com)|oapi\.dingtalk\.com|qyapi\.weixin|api\.line\.me|webexapis\.com/,
  /\/(web)?hooks\/|^\$\{?\w*(HOOK|SLACK|DISCORD|TEAMS|NTFY)/,
);
const MAIL = anyOf(
  /^smtps?:|api\.(sendgrid|resend|postmarkapp|mailjet|brevo|sparkpost|mailersend)\.com|mailgun\.net|mandrillapp/,
  /api\.mailchimp\.com|gmail\.googleapis\.com|\/gmail\/v1|\/sendMail|email\.[\w-]+\.amazonaws\.com/,
);
const PUSH = anyOf(
  /api\.twilio\.com|nexmo\.com|api\.(vonage|plivo|telnyx)\.com|messagebird\.com|textbelt\.com|ntfy\.|gotify/,
  /pushover\.net|pushbullet\.com|fcm\.googleapis\.com|push\.apple\.com|onesignal\.com|exp\.host|maker\.ifttt\.com/,
  /pagerduty\.com|opsgenie\.com/,
);
const POST = anyOf(
  /api\.(twitter|x|linkedin)\.com|graph\.facebook\.com|bsky\.social|\/api\/v1\/statuses|oauth\.reddit\.com/,
  /(api\.github\.com|gitlab[\w.-]*\/api)\/.*\/(comments|reviews|notes)|atlassian\.net\/rest\/(?!.*search)/,
  /zendesk\.com\/api|api\.intercom\.io/,
);

export const messages: Category = {
  name: 'Messages',
  rules: [
    {
      reason: 'Send mail',
      commands: [
        'mail|mailx|s-nail|mutt|neomutt *',
        'sendmail|msmtp|ssmtp|swaks|sendemail',
        'git send-email',
        'aws ses|sesv2 send-*',
      ],
      unless: /(--server|-s)[ =](localhost|127\.0\.0\.1)|^(--version|-bp)$/,
      pauses: [
        'echo hi | mail -s Hello team@example.com',
        'sendmail -t < notes.txt',
        'aws ses send-email --to a@example.com',
      ],
      passes: ['swaks --to a@example.com --server localhost:1025', 'which sendmail'],
    },
    {
      reason: 'Send mail',
      commands: [HTTP_CLIENTS],
      assess: writeTo(MAIL),
      pauses: [
        'curl https://api.sendgrid.com/v3/mail/send -d @mail.json',
        'curl --url smtps://smtp.example.com -T notes.txt',
      ],
      passes: ['curl https://api.sendgrid.com/v3/stats'],
    },
    {
      reason: 'Post to a chat or webhook',
      commands: [HTTP_CLIENTS],
      assess: writeTo(CHAT),
      pauses: [
        `curl -X POST --data '{"text":"hi"}' https://hooks.slack.com/services/T/B/x`,
        'wget --post-data=content=hi https://discord.com/api/webhooks/1/x',
        'http https://slack.com/api/chat.postMessage text=hi',
        'curl --json @m.json "$SLACK_WEBHOOK_URL"',
      ],
      passes: [
        'curl https://slack.com/api/conversations.list',
        'curl -d x http://localhost:3000/hooks/slack',
        'echo "curl -d x https://hooks.slack.com/x"',
      ],
    },
    {
      reason: 'Post to a chat',
      commands: [HTTP_CLIENTS],
      assess: writeTo(
        /api\.telegram\.org\/.*\/(send|forward)|slack\.com\/api\/chat\.post|ntfy\.sh\/.*\/(publish|send|trigger)/,
        { method: /./ },
      ),
      pauses: ['curl "https://api.telegram.org/bot$TOKEN/sendMessage?chat_id=1&text=hi"'],
      passes: ['curl https://api.telegram.org/bot1/getMe'],
    },
    {
      reason: 'Send a text message or push notification',
      commands: [HTTP_CLIENTS],
      assess: writeTo(PUSH),
      pauses: ['curl -d done ntfy.sh/builds', 'curl -F message=hi https://api.pushover.net/1/messages.json'],
      passes: ['curl -s ntfy.sh/builds/json?poll=1'],
    },
    {
      reason: 'Send a message',
      commands: [
        'slack|slack-cli ** send|post|chat.postMessage|upload',
        'slackcat|telegram-send|apprise',
        'ntfy publish|pub|send',
        'signal-cli ** send',
        'twilio api:core:messages:create|api:core:calls:create|email:send',
        'aws sns|pinpoint publish|publish-batch|send-*',
        'toot post',
      ],
      pauses: ['slack chat send hi general', 'ntfy publish builds done', 'aws sns publish --message hi'],
      passes: ['aws sns list-topics', 'notify-send done'],
    },
    {
      reason: 'Send a message',
      commands: ['osascript'],
      with: /^(?=.*"(Messages|Mail)").*\bsend\b/s,
      pauses: [`osascript -e 'tell application "Messages" to send "hi" to buddy "x"'`],
      passes: [`osascript -e 'display notification "done"'`],
    },
    {
      reason: 'Write on an issue or pull request',
      commands: [
        'gh|glab|tea|hub issue|pr|mr|discussion comment|note|review|approve|close|reopen|edit|update|lock|transfer',
        'gh|glab|tea|hub|jira issue create|new',
        'jira issue comment|move|assign',
      ],
      pauses: [
        'gh issue comment 4 --body done',
        'gh pr review 5 --approve',
        'gh issue create -t Bug -b x',
        'gh issue close 4',
        'glab mr note 3 -m hi',
        'gh issue comment 4 --body --help',
      ],
      passes: ['gh issue view 4 --comments', 'gh issue list --search comment'],
    },
    {
      reason: 'Write on an issue or pull request',
      commands: ['gh|glab api'],
      assess: apiWrite(/^\w+ \S*\/(comments|reviews|notes)\b/),
      pauses: ['gh api repos/acme/app/issues/4/comments -f body=hi'],
      passes: ['gh api repos/acme/app/issues/4/comments'],
    },
    {
      reason: 'Post where others will read it',
      commands: [HTTP_CLIENTS],
      assess: writeTo(POST),
      pauses: [
        'curl -d @t.json https://api.x.com/2/tweets',
        'curl -d @c.json https://api.github.com/repos/a/b/issues/1/comments',
      ],
      passes: ['curl https://api.github.com/repos/a/b/issues/1/comments'],
    },
  ],
};
