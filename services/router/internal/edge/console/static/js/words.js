// The API's names, in the console's words.

export const INTENTS = ['RESTART', 'SCALE', 'CONFIG', 'DIAGNOSE', 'DEPLOY', 'ROLLBACK', 'QUERY', 'CODE_REVIEW', 'ALERT_TRIAGE', 'UNKNOWN'];

export const intentName = (intent) => (intent && intent !== 'INTENT_UNSPECIFIED' ? intent : '');

/** "rate_limit" becomes "rate limit". */
export const spaced = (name) => name.replaceAll('_', ' ');

export const FORCED = {
  LEVEL_CANNED: 'Level 3 is forced: every request gets a canned reply.',
  LEVEL_HUMAN: 'Level 4 is forced: every request is handed to a person.',
};

// Each of the next three maps a value to its label and its tone.
export const LEVELS = {
  LEVEL_NORMAL: ['Answered', 'good'],
  LEVEL_RETRY: ['On a retry', 'warn'],
  LEVEL_BACKUP: ['By a backup', 'warn'],
  LEVEL_CANNED: ['Canned reply', 'bad'],
  LEVEL_HUMAN: ['Handed to a person', 'bad'],
};

export const OUTCOMES = {
  OUTCOME_ANSWERED: ['Answered', 'good'],
  OUTCOME_REFUSED: ['Refused', 'warn'],
  OUTCOME_FAILED: ['Failed', 'bad'],
  OUTCOME_CANCELED: ['Canceled', 'plain'],
  OUTCOME_LOST: ['Lost', 'bad'],
};

export const STATES = {
  HANDOFF_STATE_OPEN: ['Open', 'bad'],
  HANDOFF_STATE_CLAIMED: ['Claimed', 'warn'],
  HANDOFF_STATE_RESOLVED: ['Resolved', 'good'],
  ALERT_STATE_FIRING: ['Firing', 'bad'],
  ALERT_STATE_RESOLVED: ['Resolved', 'good'],
  TRIAGE_STATE_PENDING: ['Triage pending', 'plain'],
  TRIAGE_STATE_FAILED: ['Triage failed', 'warn'],
  TRIAGE_STATE_SKIPPED: ['Triage skipped', 'plain'],
};

export const OPERATIONS = {
  OPERATION_EMBED: 'embedding',
  OPERATION_COUNT_TOKENS: 'token count',
  OPERATION_INTENT: 'intent check',
  OPERATION_MODERATION: 'moderation',
  OPERATION_NOTIFICATION: 'notification',
};

export const STAGES = {
  STAGE_BUILT_IN: 'the built-in classifier',
  STAGE_TEAM: 'your team’s keywords and examples',
  STAGE_MODEL: 'the local intent model',
  STAGE_EARLIER_TURN: 'an earlier turn',
};

export const FINDINGS = {
  diagnose: 'It may be a diagnosis',
  logs: 'It holds logs or a stack trace',
  attachments: 'It holds something that cannot be scanned',
  credentials: 'It holds a credential',
  personal: 'It holds personal data',
  team: 'It matches one of your team’s patterns',
  requested: 'The caller or its key asked for it',
  inherited: 'What it builds on was local-only',
  unchecked: 'A check gave no answer',
};
