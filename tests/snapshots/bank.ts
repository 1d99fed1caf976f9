import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect } from 'vitest';

/** Moves money between rows of 1 kB, so that any mixture shows in the sum or in the index. */
export const BANK = `import os, random, sqlite3, sys, time
random.seed(7)
ROWS = int(sys.argv[3])
db = sqlite3.connect('app.db', isolation_level=None)
db.executescript(sys.argv[1])
db.executescript('''create table accounts (id integer primary key, balance, note); create index by_balance on accounts (balance);
  with recursive n(i) as (select 1 union all select i + 1 from n where i < %d)
  insert into accounts select i, 0, randomblob(1000) from n; create table moves (count); insert into moves values (0);''' % ROWS)
def move(rows):
    db.execute('begin')
    for _ in range(rows):
        amount = random.randrange(1000)
        for signed in (amount, -amount):
            db.execute('update accounts set balance = balance + ? where id = ?', (signed, random.randint(1, ROWS)))
    db.execute('update moves set count = count + 1')
def ready(): open('/tmp/ready', 'w').close()
exec(sys.argv[2])`;
export const SERVE = "ready()\nwhile True: move(40); db.execute('commit'); time.sleep(0.02)";

/** Opens the file alone, as someone who downloaded it would. Gives the number of transactions in it. */
export function checkBank(bytes: Buffer, folder: string): number {
  const path = join(folder, 'download.db');
  writeFileSync(path, bytes);
  const db = new DatabaseSync(path);
  try {
    expect(db.prepare('pragma integrity_check').all()).toEqual([{ integrity_check: 'ok' }]);
    expect(db.prepare('select sum(balance) as sum from accounts').get()).toEqual({ sum: 0 });
    return Number(db.prepare('select count from moves').get()!.count);
  } finally {
    db.close();
    rmSync(path);
  }
}
