<script setup lang="ts">
import { Download, Switch } from '@element-plus/icons-vue'
import { ref } from 'vue'
import { addressOf, api } from '../../api/client'
import { useLoaded } from '../../api/loading'
import type { Schema } from '../../api/types'
import IconButton from '../../components/IconButton.vue'
import { dateTime, fileSize } from '../../wording/formats'
import { t } from '../wording'
import FilePreview from './FilePreview.vue'
import FileText from './FileText.vue'

const { file } = defineProps<{ file: Schema<'File'> }>()
const version = ref(file.version)
const comparing = ref(false)
const versions = useLoaded(() => api.all(`/files/${file.id}/versions`))
</script>

<template>
  <div class="row tools">
    <div class="grow">
      <select v-if="file.version > 1" v-model="version" class="quiet" :aria-label="t('versions')">
        <option v-for="one in versions.value" :key="one.version" :value="one.version">
          v{{ one.version }} · {{ one.updated_at && dateTime(one.updated_at) }}
        </option>
      </select>
      <span v-else class="faint">{{ fileSize(file.size) }}</span>
    </div>
    <IconButton
      v-if="version > 1"
      :icon="Switch"
      :label="t('compare')"
      :aria-pressed="comparing"
      @click="comparing = !comparing"
    />
    <IconButton
      :icon="Download"
      :label="t('download')"
      :href="addressOf(`/files/${file.id}/download`, { version })"
      download
    />
  </div>
  <FileText v-if="comparing && version > 1" :key="version" :file :version compare />
  <FilePreview v-else :key="-version" :file :version />
</template>

<style scoped>
.tools {
  padding: 0 12px 6px 20px;
  border-bottom: 1px solid var(--line);
}
</style>
