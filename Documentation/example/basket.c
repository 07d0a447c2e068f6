// SPDX-License-Identifier: GPL-2.0
/*
 * The driver of ../tutorial.md. It has a bug, on purpose.
 *
 * /dev/basket is a set of up to four names. Each write adds one, a read lists
 * them, and an open with O_TRUNC, as by the shell's ">", empties the set.
 *
 * The helpers are noinline because an inlined function cannot be traced.
 */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/string.h>
#include <linux/uaccess.h>

#define BASKET_ROOM	4
#define NAME_SIZE	16

struct basket {
	struct miscdevice device;
	struct mutex lock;	/* for all below */
	int room;
	int count;
	char names[BASKET_ROOM][NAME_SIZE];
};

static struct basket *basket_of(struct file *file)
{
	return container_of(file->private_data, struct basket, device);
}

static noinline int basket_reserve(struct basket *basket)
{
	if (!basket->room)
		return -ENOSPC;
	basket->room--;
	return 0;
}

static noinline bool basket_has(struct basket *basket, const char *name)
{
	int i;

	for (i = 0; i < basket->count; i++) {
		if (!strcmp(basket->names[i], name))
			return true;
	}
	return false;
}

static noinline int basket_add(struct basket *basket, const char *name)
{
	if (basket_reserve(basket))
		return -EIO;
	if (basket_has(basket, name))
		return 0;
	snprintf(basket->names[basket->count++], NAME_SIZE, "%s", name);
	return 0;
}

static ssize_t basket_write(struct file *file, const char __user *text, size_t size, loff_t *pos)
{
	struct basket *basket = basket_of(file);
	char name[NAME_SIZE] = "";
	int err;

	if (size >= sizeof(name))
		return -ENAMETOOLONG;
	if (copy_from_user(name, text, size))
		return -EFAULT;

	mutex_lock(&basket->lock);
	err = basket_add(basket, strim(name));
	mutex_unlock(&basket->lock);
	return err ? err : (ssize_t)size;
}

static ssize_t basket_read(struct file *file, char __user *to, size_t size, loff_t *pos)
{
	struct basket *basket = basket_of(file);
	char text[BASKET_ROOM * NAME_SIZE + 1];
	int i, length = 0;

	mutex_lock(&basket->lock);
	for (i = 0; i < basket->count; i++)
		length += scnprintf(text + length, sizeof(text) - length, "%s\n", basket->names[i]);
	mutex_unlock(&basket->lock);
	return simple_read_from_buffer(to, size, pos, text, length);
}

static int basket_open(struct inode *inode, struct file *file)
{
	struct basket *basket = basket_of(file);

	if (file->f_flags & O_TRUNC) {
		mutex_lock(&basket->lock);
		basket->room = BASKET_ROOM;
		basket->count = 0;
		mutex_unlock(&basket->lock);
	}
	return 0;
}

static const struct file_operations basket_fops = {
	.owner = THIS_MODULE,
	.open = basket_open,
	.read = basket_read,
	.write = basket_write,
};

static struct basket the_basket = {
	.device = { .minor = MISC_DYNAMIC_MINOR, .name = "basket", .fops = &basket_fops },
	.lock = __MUTEX_INITIALIZER(the_basket.lock),
	.room = BASKET_ROOM,
};

static int __init basket_init(void)
{
	return misc_register(&the_basket.device);
}

static void __exit basket_exit(void)
{
	misc_deregister(&the_basket.device);
}

module_init(basket_init);
module_exit(basket_exit);

MODULE_DESCRIPTION("The driver of kftrace's tutorial");
MODULE_LICENSE("GPL");
