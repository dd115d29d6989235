import { assessRemoval } from '../effects/removal.js';
import { list } from '../effects/wording.js';
import type { Call } from '../reading/call.js';
import { readOptions } from '../reading/options.js';
import type { Category, Effect } from './rule.js';

const DISK = /^(of=)?\/dev\/(sd|hd|vd|xvd|nvme|mmcblk|r?disk|md|dm-|mapper\/)/;
const SYSTEM_FOLDER = /^\/(\*|(etc|usr|var|bin|sbin|lib|boot|home|root|Users)\/?)?$/;

export const system: Category = {
  name: 'System and data',
  rules: [
    {
      reason: 'Remove or replace your scheduled jobs',
      commands: ['crontab'],
      unless: /(^| )-(l|T|V)\b/,
      assess: () => ({ scope: 'the whole crontab' }),
      pauses: ['crontab -r', 'echo "* * * * * x" | crontab -'],
      passes: ['crontab -l'],
    },
    {
      reason: 'Overwrite or format a disk',
      commands: ['dd|mkfs|mke2fs|mkswap|wipefs|blkdiscard|fdisk|sfdisk|sgdisk|parted|shred|tee'],
      unless: /(^| )(-l|--list|print)( |$)/,
      assess: ({ program, args }) =>
        onSystem(args.filter((arg) => DISK.test(arg) && (program !== 'dd' || arg.startsWith('of=')))),
      pauses: ['dd if=/dev/zero of=/dev/sda', 'sudo mkfs.ext4 /dev/nvme0n1p1', 'wipefs -a /dev/sdb'],
      passes: ['dd if=/dev/zero of=test.img count=1', 'mkfs.ext4 test.img', 'fdisk -l /dev/sda'],
    },
    {
      reason: 'Overwrite a disk',
      commands: ['cat|echo|printf|yes|pv|head|gzip|zcat|xzcat|:'],
      assess: ({ outputs }) => onSystem(outputs.map(({ text }) => text).filter((text) => DISK.test(text))),
      pauses: ['cat image.iso > /dev/sdb'],
      passes: ['echo hi > /dev/stderr'],
    },
    {
      reason: 'Overwrite a file with blank data',
      commands: ['dd'],
      with: /if=\/dev\/(zero|null|u?random)/,
      assess: (call, line) => {
        const targets = call.words.flatMap((word) =>
          /^of=(?!\/dev\/)/.test(word.text) ? { ...word, text: word.text.slice(3) } : [],
        );
        return assessRemoval(targets, call, line);
      },
      pauses: ['dd if=/dev/zero of=notes.txt'],
      passes: ['dd if=/dev/zero of=/dev/null count=1'],
    },
    {
      reason: 'Destroy a volume',
      commands: [
        'lvremove|lvreduce|vgremove|pvremove',
        'zfs|zpool destroy',
        'diskutil erase*|zeroDisk|partitionDisk',
        'cryptsetup luksFormat|erase',
        'btrfs subvolume delete',
      ],
      assess: ({ args }) => onSystem([args.join(' ')]),
      pauses: ['zfs destroy tank/data', 'diskutil eraseDisk APFS x disk2'],
      passes: ['zfs list'],
    },
    {
      reason: 'Shut down or restart the machine',
      commands: ['shutdown|reboot|halt|poweroff', 'systemctl poweroff|reboot|halt|suspend', 'init|telinit 0|6'],
      unless: /^-c$/,
      assess: () => onSystem(['everything that is running']),
      pauses: ['sudo shutdown -h now', 'ssh web reboot'],
      passes: ['echo reboot', 'last reboot'],
    },
    {
      reason: 'Kill every process',
      commands: ['kill'],
      with: /\S -1$/,
      assess: () => ({ scope: 'all that it may signal' }),
      pauses: ['kill -9 -1'],
      passes: ['kill -1 4242', 'kill %1'],
    },
    {
      reason: 'Stop or disable a system service',
      commands: ['systemctl stop|disable|mask', 'launchctl unload|bootout|remove'],
      pauses: ['sudo systemctl stop nginx'],
      passes: ['systemctl status nginx'],
    },
    {
      reason: 'Remove an account or the firewall',
      commands: ['userdel|deluser|groupdel', 'ufw disable|reset', 'nft flush', 'iptables|ip6tables'],
      assess: ({ program, args }) =>
        program.endsWith('tables') && !args.some((arg) => /^(-F|--flush)$/.test(arg))
          ? undefined
          : onSystem([[program, ...args].join(' ')]),
      pauses: ['sudo userdel -r deploy', 'iptables -F', 'ufw disable'],
      passes: ['iptables -L', 'ufw status'],
    },
    {
      reason: 'Change the owner or permissions of a whole system folder',
      commands: ['chmod|chown|chgrp'],
      assess: (call, { context }) =>
        onSystem(
          recursiveTargets(call).filter(
            (path) => SYSTEM_FOLDER.test(path) || path.replace(/\/$/, '') === context.userHome,
          ),
        ),
      pauses: ['chmod -R 777 /', 'sudo chown -R nobody ~'],
      passes: ['chmod -R u+w src', 'chmod +x run.sh'],
    },
  ],
};

function onSystem(targets: string[]): Effect | undefined {
  return targets.length > 0 ? { scope: list(targets), outside: true } : undefined;
}

function recursiveTargets({ words }: Call): string[] {
  const options = readOptions(words);
  return options.has('R recursive') ? options.operands.map(({ text }) => text) : [];
}
