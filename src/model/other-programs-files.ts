// Files that other programs leave in any folder, and so in a store. Each test takes a path from the store's root.

/** The hidden names that are the store's own. */
const OWN_HIDDEN = [".lock", ".cache", ".arriving", ".active"];

/** Hidden or temporary by the convention of some system: `.x`, `~x`, `x~`, `#x#`, `$x` and `@x`. */
const HIDDEN = /^[.~#$@]|~$/;
/** What Windows and macOS hide by an attribute, which shows on other systems, and the like. */
const SYSTEM =
  /^(desktop\.ini|(eh)?thumbs\w*\.db|Icon\r|__MACOSX|lost\+found|System Volume Information)$|:(Zone\.Identifier|encryptable)$/i;

/** A file manager's, an editor's or a sync tool's own bookkeeping. It means nothing to the store, wherever it lies. */
export const isSystemFile = (path: string): boolean =>
  path.split("/").some((name) => (HIDDEN.test(name) || SYSTEM.test(name)) && !OWN_HIDDEN.includes(name));

const COPY_NAMES = [
  // Syncthing, Dropbox, Nextcloud, Seafile and Unison.
  /\.sync-conflict-|conflicted copy|\([^/(]*conflict[^/)]{0,255}\)[^/]{0,255}$/i,
  // Resilio, rclone, ownCloud and Synology.
  /\.conflict\d*(\.[\w.]{1,255})?$|_conflict-\d{8}|_[a-z]{3}-\d\d-\d+-\d{4}_[a-z]*conflict/i,
  // iCloud and Google Drive number the copy, and an editor keeps a backup.
  / (\d+|\(\d+\))(\.[\w.]+)?(\/|$)|\.md\.bak$/,
  // OneDrive adds the computer's name.
  /^(HEAD|audit\/(current|revisions|mmr\/peaks))-[^/]+$/,
];

/** A second version of a file, which a sync tool kept because two machines had changed it. */
export const isSyncCopy = (path: string): boolean => COPY_NAMES.some((name) => name.test(path));

/** Never a part of the store, even if it is named much like one. */
export const isLeftByOthers = (path: string): boolean => isSystemFile(path) || isSyncCopy(path);
