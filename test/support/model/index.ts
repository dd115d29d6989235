export * from './judgments.js';
export * from './replies.js';
export * from './request.js';
export * from './script.js';
export * from './server.js';
