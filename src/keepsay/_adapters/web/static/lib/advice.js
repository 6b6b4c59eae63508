// The server's messages are written for the command line too. Where the app has a control, they name that instead.
const ADVICE = [
  [/pass --date-order dmy or --date-order mdy/, "choose “Dates such as 3/4/25” above"],
  [/import with --replace/, "tick “Replace notes” above"],
  [/(?:name its encoding(?: with --encoding|, such as --encoding \S+)|pass --encoding)/, "fill in “Encoding” above"],
  [/name its format with --format, such as --format (\w+)|(?:try|pass) --format (\w+)/, "set “Format” above to $1$2"],
  [/--format text imports/, "with “Format” set to text, it imports"],
  [/ \(--(?:vault-key|passphrase)\)/, ""],
  [/Sync from there with --vault, or import its export with --vault-key\./, "Import its export, with its vault key."],
  [/`keepsay rebuild --multilingual` brings/, "“Turn on other languages” in Settings brings"],
  [/([Rr])un `keepsay rebuild`/, "$1un “Rebuild” in Settings"],
  [/Then `keepsay consolidate` removes/, "Then “Finish now” in Status removes"],
  [/ (?:See `keepsay \w+ list`|`keepsay [\w -]+list` shows [^.]+|If it names a topic, use `topics read`)\./, ""],
];

export const forTheApp = (message) => ADVICE.reduce((text, [flag, control]) => text.replace(flag, control), message);
