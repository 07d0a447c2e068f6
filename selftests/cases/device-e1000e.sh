# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A ping between two e1000e cards is traced. Each packet is seen as it is sent, with its length, and
# as it arrives, in the softirq that follows the card's interrupt.
# needs: e1000e btf
# kernels: newest 6.12
# devices: e1000e
# append: ipv6.disable=1
# extended: yes
. "$(dirname "$0")/../fixtures/irq_levels.sh"

# entries CONDITION: prints how many entry events meet that jq condition.
entries() {
	jq -s "[.[] | select(.type == \"entry\" and ($1))] | length" json
}

# With their headers, these packets have 1,042 bytes, which tells them apart from ARP packets.
record_pings() {
	kftrace record "$@" -- ping -q -c 5 -i 0.2 -s 1000 192.0.2.2 >pinged
	assert_match "$(<pinged)" '5 packets transmitted, 5 (packets )?received'
}

load_e1000e
load_kftrace
record_irq_levels record_pings '-l e1000_xmit_frame --arg dev_hard_start_xmit:first->len' \
	'-l e1000e_poll --arg icmp_rcv:skb->len' '-l e1000_intr_msi*'

assert_eq "$(entries '.func == "dev_hard_start_xmit" and .args["first->len"] == 1042')" 10 sent
assert_eq "$(entries '.func == "e1000_xmit_frame" and .module == "e1000e" and .depth > 0 and
		      any(.stack[]; .func == "icmp_rcv")')" 5 replies
assert_eq "$(entries '.func == "icmp_rcv" and .args["skb->len"] == 1008 and .level == 1 and
		      any(.stack[]; .func == "e1000e_poll")')" 10 received
assert_ge "$(entries '(.func | startswith("e1000_intr_msi")) and .level == 2')" 10 interrupts
