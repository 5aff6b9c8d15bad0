<script setup lang="ts">
import { Delete } from '@element-plus/icons-vue'
import { ElInput } from 'element-plus'
import { ref } from 'vue'
import IconButton from '../../components/IconButton.vue'
import { t } from '../wording'

const MASK = '********'

/** The mask stands for a stored secret. It is never in the box, where typing would add to it. */
defineProps<{ multiline: boolean }>()
const secret = defineModel<string | null>()
const stored = ref(secret.value === MASK)

function remove() {
  stored.value = false
  secret.value = null
}
</script>

<template>
  <div class="row">
    <ElInput
      :model-value="secret === MASK ? '' : secret"
      :type="multiline ? 'textarea' : 'password'"
      :placeholder="stored ? `${MASK} ${t('secretStored')}` : ''"
      autocomplete="new-password"
      @input="secret = $event || (stored ? MASK : null)"
    />
    <IconButton v-if="stored" :icon="Delete" :label="t('removeSecret')" @click="remove" />
  </div>
</template>

<style scoped>
.row {
  width: 100%;
}
</style>
