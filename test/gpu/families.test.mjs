import { checkFamilies } from '../support/families.mjs';

checkFamilies('gpu');
