/* A gdk-pixbuf module that shows a file's first frame. */
#define GDK_PIXBUF_ENABLE_BACKEND
#include <gdk-pixbuf/gdk-pixbuf.h>
#include <string.h>

#include "nncodec.h"
#include "threads.h"

typedef struct {
    GdkPixbufModuleSizeFunc sized;
    GdkPixbufModulePreparedFunc prepared;
    GdkPixbufModuleUpdatedFunc updated;
    gpointer user;
    GByteArray *file;
} Load;

static gboolean fail(nncodec_decoder *decoder, GError **error) {
    const nncodec_error *found = nncodec_last_error(decoder);
    GdkPixbufError code = GDK_PIXBUF_ERROR_CORRUPT_IMAGE;
    if (found->status == NNCODEC_LIMIT || found->status == NNCODEC_NO_MEMORY) {
        code = GDK_PIXBUF_ERROR_INSUFFICIENT_MEMORY;
    } else if (found->status == NNCODEC_UNSUPPORTED) {
        code = GDK_PIXBUF_ERROR_UNKNOWN_TYPE;
    }
    g_set_error_literal(error, GDK_PIXBUF_ERROR, (gint)code, found->message);
    return FALSE;
}

static void set_number(GdkPixbuf *pixbuf, const char *key, double value) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (value >= 1 && value <= G_MAXINT) {
        gdk_pixbuf_set_option(pixbuf, key, g_ascii_formatd(text, sizeof text, "%.0f", value));
    }
}

/* Under the names that the JPEG loader gives them. */
static void set_options(GdkPixbuf *pixbuf, const nncodec_frame *frame, nncodec_colour_model model,
                        nncodec_bytes profile) {
    set_number(pixbuf, "orientation", frame->orientation);
    set_number(pixbuf, "x-dpi", frame->dpi[0]);
    set_number(pixbuf, "y-dpi", frame->dpi[1]);
    /* Those two are no longer in their profile's space. */
    if (profile.size && frame->layout != NNCODEC_CMYK && model != NNCODEC_LAB) {
        gchar *text = g_base64_encode(profile.data, profile.size);
        gdk_pixbuf_set_option(pixbuf, "icc-profile", text);
        g_free(text);
    }
}

/* Programs draw a picture with an alpha band differently, so an opaque one loses it. Returns whether it did. */
static gboolean drop_opaque_alpha(guchar *pixels, gsize count) {
    for (gsize at = 0; at < count; at++) {
        if (pixels[4 * at + 3] != 255) {
            return FALSE;
        }
    }
    for (gsize at = 0; at < count; at++) {
        memmove(pixels + 3 * at, pixels + 4 * at, 3);
    }
    return TRUE;
}

static void free_pixels(guchar *pixels, gpointer unused) {
    (void)unused;
    g_free(pixels);
}

static gboolean show(const Load *load, nncodec_decoder *decoder, GError **error) {
    nncodec_request request = {.output = NNCODEC_RGBA8};
    nncodec_picture picture;
    nncodec_frame frame;
    nncodec_colour_model model;
    nncodec_bytes profile;
    if (nncodec_describe_frame(decoder, 0, &frame)) {
        return fail(decoder, error);
    }
    gint width = (gint)frame.width, height = (gint)frame.height, wanted[2] = {width, height};
    if (load->sized) {
        load->sized(&wanted[0], &wanted[1], load->user);
    }
    if (!wanted[0] || !wanted[1]) { /* the caller asked only for the size */
        return TRUE;
    }
    if (nncodec_metadata(decoder, 0, NNCODEC_ICC, &profile) || nncodec_describe_model(decoder, 0, &model) ||
        nncodec_measure(decoder, &request, &picture)) {
        return fail(decoder, error);
    }
    request.pixels = g_try_malloc(picture.size);
    request.size = picture.size;
    if (!request.pixels || nncodec_decode(decoder, &request, &picture)) {
        gboolean result = fail(request.pixels ? decoder : NULL, error);
        g_free(request.pixels);
        return result;
    }
    gint bands = drop_opaque_alpha(request.pixels, picture.size / 4) ? 3 : 4;
    GdkPixbuf *pixbuf = gdk_pixbuf_new_from_data(request.pixels, GDK_COLORSPACE_RGB, bands == 4, 8, width, height,
                                                 bands * width, free_pixels, NULL);
    set_options(pixbuf, &frame, model, profile);
    if (load->prepared) {
        load->prepared(pixbuf, NULL, load->user);
    }
    if (load->updated) {
        load->updated(pixbuf, 0, 0, width, height, load->user);
    }
    g_object_unref(pixbuf);
    return TRUE;
}

static gpointer begin_load(GdkPixbufModuleSizeFunc sized, GdkPixbufModulePreparedFunc prepared,
                           GdkPixbufModuleUpdatedFunc updated, gpointer user, GError **error) {
    Load *load = g_new(Load, 1);
    (void)error;
    *load = (Load){sized, prepared, updated, user, g_byte_array_new()};
    return load;
}

static gboolean load_increment(gpointer context, const guchar *bytes, guint count, GError **error) {
    GByteArray *file = ((Load *)context)->file;
    if (count > G_MAXINT - file->len) { /* GLib would abort */
        g_set_error_literal(error, GDK_PIXBUF_ERROR, GDK_PIXBUF_ERROR_INSUFFICIENT_MEMORY, "the file is over 2 GiB");
        return FALSE;
    }
    g_byte_array_append(file, bytes, count);
    return TRUE;
}

static gboolean stop_load(gpointer context, GError **error) {
    Load *load = context;
    nncodec_options options = {0};
    nncodec_decoder *decoder;
    nncodec_use_threads(&options);
    nncodec_open(load->file->data, load->file->len, &options, &decoder);
    gboolean result = show(load, decoder, error);
    nncodec_close(decoder);
    g_byte_array_unref(load->file);
    g_free(load);
    return result;
}

G_MODULE_EXPORT void fill_vtable(GdkPixbufModule *module) {
    module->begin_load = begin_load;
    module->load_increment = load_increment;
    module->stop_load = stop_load;
}

G_MODULE_EXPORT void fill_info(GdkPixbufFormat *format) {
    static GdkPixbufModulePattern signatures[] = {{"\217CPN", NULL, 100}, {"\217HPC", NULL, 100}, {NULL, NULL, 0}};
    static gchar *types[] = {"image/x-cpn", "image/x-hpca", NULL}, *extensions[] = {"cpn", "hpca", NULL};
    format->name = "nncodec";
    format->description = "CPN and HPCA";
    format->signature = signatures;
    format->mime_types = types;
    format->extensions = extensions;
    format->flags = GDK_PIXBUF_FORMAT_THREADSAFE;
    format->license = "MIT";
}
