import { HTTP_CLIENTS, writeTo } from '../effects/http.js';
import type { Category } from './rule.js';

const PROVIDERS = `stripe.com paypal.com braintreegateway.com braintree-api.com squareup.com adyen.com adyenpayments.com
  checkout.com mollie.com razorpay.com paddle.com gocardless.com klarna.com authorize.net chargebee.com recurly.com
  paystack.co flutterwave.com wise.com transferwise.com revolut.com mercury.com dwolla.com coinbase.com binance.com
  binance.us kraken.com bybit.com okx.com kucoin.com gemini.com bitfinex.com alpaca.markets robinhood.com tradier.com
  oanda.com schwabapi.com`.split(/\s+/);
const PROVIDER = new RegExp(`(^|[./@])(${PROVIDERS.join('|').replaceAll('.', '\\.')})([:/]|$)`, 'i');
const PAYMENT_PATH =
  /\w\/(payments?|payment[_-]intents|charges?|refunds?|payouts?|transfers?|withdraw(als?)?|trades?|orders)([/?]|$)/i;

export const money: Category = {
  name: 'Money',
  rules: [
    {
      reason: 'Make a payment, refund, transfer or trade',
      commands: [HTTP_CLIENTS],
      assess: (call) => writeTo(PROVIDER)(call) ?? writeTo(PAYMENT_PATH, { method: /^(POST|PUT)$/ })(call),
      pauses: [
        'curl https://api.stripe.com/v1/charges -u "$STRIPE_KEY:" -d amount=500',
        'http POST api.alpaca.markets/v2/orders symbol=X',
        'curl -X POST https://bank.example.com/v1/transfers',
      ],
      passes: [
        'curl https://api.stripe.com/v1/charges',
        'curl -G https://api.stripe.com/v1/charges -d limit=3',
        'curl -d amount=5 localhost:12111/v1/charges',
      ],
    },
    {
      reason: 'Make or change a payment',
      commands: [
        'stripe post|delete',
        'stripe ** create|update|confirm|capture|cancel|pay|delete|reverse|void_invoice|send_invoice|finalize_invoice',
      ],
      pauses: ['stripe refunds create --charge ch_1', 'stripe post /v1/payouts', 'stripe subscriptions cancel sub_1'],
      passes: ['stripe charges list', 'stripe listen --forward-to localhost:3000'],
    },
    {
      reason: 'Send cryptocurrency',
      commands: [
        'cast send|publish',
        'solana|spl-token transfer|pay',
        'bitcoin-cli|litecoin-cli send*',
        'lncli sendpayment|payinvoice|sendcoins',
        'electrum payto|broadcast',
      ],
      unless: /localhost|127\.0\.0\.1|-(regtest|testnet)|devnet/,
      assess: ({ args }) => ({ scope: `a transaction on a live chain (${args.slice(0, 2).join(' ')})`, outside: true }),
      pauses: ['cast send 0xabc --value 1ether', 'solana transfer abc 5', 'bitcoin-cli sendtoaddress bc1 0.1'],
      passes: ['cast call 0xabc', 'cast send 0xabc --rpc-url http://localhost:8545'],
    },
    {
      reason: 'Send transactions to a live chain',
      commands: ['forge script|create'],
      with: /^(?=.*--broadcast\b).*(--(rpc|fork)-url| -[fr] )/,
      unless: /localhost|127\.0\.0\.1|anvil/,
      pauses: ['forge script Deploy --broadcast --rpc-url mainnet'],
      passes: [
        'forge script Deploy --rpc-url mainnet',
        'forge script Deploy --broadcast --rpc-url http://localhost:8545',
      ],
    },
    {
      reason: 'Buy something from a cloud provider',
      commands: [
        'aws * purchase-*|register-domain',
        'gcloud domains registrations register',
        'vercel domains buy',
        'twilio phone-numbers:buy*',
      ],
      pauses: ['aws route53domains register-domain --domain-name example.com', 'vercel domains buy example.com'],
      passes: ['vercel domains ls'],
    },
  ],
};
