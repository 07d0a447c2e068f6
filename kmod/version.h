/* SPDX-License-Identifier: GPL-2.0 */
/* Of the module, the CLI and the packages: dkms.conf reads the line below. */
#ifndef KFT_VERSION_H
#define KFT_VERSION_H

#define KFT_VERSION	"0.1.0"

#endif /* KFT_VERSION_H */
