#include "decoder/tile/tensor_file.h"

#include <strings.h>

#include "util/bytes.h"

#define ZIP_NAME_SIZE_OFFSET 26u /* in the header of an archive's member */
#define ZIP_NAME_OFFSET 30u

static bool has_at(struct cursor file, size_t offset, const char *text) {
    cursor_take(&file, offset);
    const uint8_t *bytes = cursor_take(&file, strlen(text));
    return bytes != NULL && memcmp(bytes, text, strlen(text)) == 0;
}

static bool first_member_ends_in(struct cursor archive, const char *suffix) {
    struct cursor header = archive;
    cursor_take(&header, ZIP_NAME_SIZE_OFFSET);
    const size_t name_size = cursor_take_u32(&header) & UINT16_MAX;
    return name_size >= strlen(suffix) && has_at(archive, ZIP_NAME_OFFSET + name_size - strlen(suffix), suffix);
}

static bool has_suffix(const char *path, const char *suffix) {
    const char *own = strrchr(path, '.');
    return own != NULL && strcasecmp(own, suffix) == 0;
}

static bool is_pickle(struct cursor file) {
    return has_at(file, 0, "\x80\x02") || has_at(file, 0, "\x80\x03") || has_at(file, 0, "\x80\x04") ||
           has_at(file, 0, "\x80\x05");
}

const char *tensor_file_advice(const char *path, const void *start, size_t size) {
    const struct cursor file = cursor_over(start, size);
    const bool is_zip = has_at(file, 0, "PK\3\4");
    if (has_at(file, 0, NPY_MAGIC)) {
        return "it is a NumPy array. Give it a name that ends in .npy";
    }
    if (is_zip && first_member_ends_in(file, ".npy")) {
        return "it is a NumPy archive (.npz). Save one of its arrays as a .npy file: "
               "numpy.save('golden.npy', numpy.load(FILE)[NAME])";
    }
    if ((is_zip && first_member_ends_in(file, "data.pkl")) ||
        (is_pickle(file) && (has_suffix(path, ".pt") || has_suffix(path, ".pth")))) {
        return "it is a PyTorch file (.pt). Save the tensor as a .npy file: "
               "numpy.save('golden.npy', torch.load(FILE).detach().float().numpy())";
    }
    if (is_zip) {
        return "it is a ZIP archive. Unpack it, or save the tensor as a .npy file with numpy.save()";
    }
    if (is_pickle(file)) {
        return "it is a Python pickle. Load it, and save the tensor as a .npy file with numpy.save()";
    }
    if (has_suffix(path, ".safetensors") && has_at(file, sizeof(uint64_t), "{")) {
        return "it is a safetensors file. Save one of its tensors as a .npy file: "
               "numpy.save('golden.npy', safetensors.torch.load_file(FILE)[NAME].float().numpy())";
    }
    if (has_suffix(path, ".tensorbin")) {
        return "it is named as a ttnn tensor. Save the tensor as a .npy file: "
               "numpy.save('golden.npy', ttnn.to_torch(ttnn.load_tensor(FILE)).float().numpy())";
    }
    return NULL;
}
